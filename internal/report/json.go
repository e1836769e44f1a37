package report

import (
	"bytes"
	"encoding/json"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/printable"
)

// A Failure stands in JSON output where a report could not be made.
type Failure struct {
	Error struct {
		Code    fault.Code `json:"code"`
		Message string     `json:"message"`
	} `json:"error"`
	Dir string `json:"skillDir,omitempty"` // which of several skills it concerns
}

// NewFailure describes err, which concerns the skill in dir if that is set.
func NewFailure(err error, dir string) *Failure {
	f := &Failure{Dir: dir}
	f.Error.Code, f.Error.Message = fault.From(err).Code, err.Error()
	return f
}

// JSON encodes a document, indented or on one line, with a final newline.
func JSON[D *Report | *Failure](doc D, oneLine bool) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if !oneLine {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(doc); err != nil {
		panic(err) // both types hold only strings, numbers and lists of them
	}
	return printable.JSON(b.Bytes())
}
