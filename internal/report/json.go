package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/printable"
)

// A Failure stands in JSON output where a report could not be made.
type Failure struct {
	Error struct {
		Code    fault.Code `json:"code"`
		Message string     `json:"message"`           // the cause and the next step, on one line
		Details []string   `json:"details,omitempty"` // the lines that the next step lists
	} `json:"error"`
	Dir string `json:"skillDir,omitempty"` // which of several skills it concerns
	// ListedAs is set if that is a marketplace's entry or a submodule, which the source does not hold.
	ListedAs fault.Listing `json:"listedAs,omitempty"`
}

// NewFailure describes err, which concerns the skill in dir if that is set.
func NewFailure(err error, dir string) *Failure {
	f := &Failure{Dir: dir}
	if u, ok := errors.AsType[*fault.Unjudged](err); ok {
		f.ListedAs = u.As
	}
	message, listed, _ := strings.Cut(err.Error(), ":\n")
	f.Error.Code, f.Error.Message = fault.From(err).Code, flatten(message)
	for line := range strings.Lines(listed) {
		f.Error.Details = append(f.Error.Details, flatten(line))
	}
	return f
}

// Line gives the message and its details on one line.
func (f *Failure) Line() string {
	return strings.Join(append([]string{f.Error.Message}, f.Error.Details...), "; ")
}

// flatten undoes the layout that text was given for a terminal.
func flatten(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "; ")
}

// JSON encodes a document, indented or on one line, with a final newline.
func JSON[D *Report | *Diff | *Failure](doc D, oneLine bool) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if !oneLine {
		enc.SetIndent("", "  ")
	}
	if err := enc.Encode(doc); err != nil {
		panic(err) // these types hold only strings, numbers and lists of them
	}
	return printable.JSON(b.Bytes())
}
