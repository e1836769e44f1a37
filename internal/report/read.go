package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/parse/charset"
	"github.com/skilltest/skilltest/skill"
)

// A Saved is one document that was read back: a report, or else a failure.
type Saved struct {
	Report  *Report
	Failure *Failure
	compact []byte // as it was written, with the fields that this release does not know
}

// maxSaved bounds one input. The reports on a thousand real skills take a twentieth of it.
const maxSaved = 256 << 20

// Read returns the documents in r, which is called name: a report, or several
// one after another as --all writes them. Anyone may have written them, so what
// is returned has all that a renderer relies on. Nothing is judged again.
func Read(r io.Reader, name string) ([]Saved, error) {
	limited := &io.LimitedReader{R: r, N: maxSaved + 1}
	dec := json.NewDecoder(charset.NewReader(limited))
	var all []Saved
	for {
		var raw json.RawMessage
		var s Saved
		err := dec.Decode(&raw)
		switch {
		case limited.N == 0:
			err = fmt.Errorf("it is larger than %d MiB", maxSaved>>20)
		case errors.Is(err, io.EOF):
			return all, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			err = errors.New("it is cut short")
		case err == nil:
			s, err = parseSaved(raw)
		}
		if err != nil {
			return nil, unreadable(name, len(all), err)
		}
		all = append(all, s)
	}
}

func unreadable(name string, after int, err error) error {
	hint := "give a report as skilltest writes it with --json"
	if known, ok := errors.AsType[*fault.Error](err); ok {
		err, hint = known.Cause, known.Hint
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "a report"), printable.Elide(wrong.Value, 40))
	}
	if after > 0 {
		name = fmt.Sprintf("%s, document %d", name, after+1)
	}
	return fault.Wrap(fault.BadInput, fmt.Errorf("cannot read the report %s: %w", name, err), hint)
}

func parseSaved(raw []byte) (s Saved, err error) {
	var compact bytes.Buffer
	if err = json.Compact(&compact, raw); err != nil {
		return s, err
	}
	s.compact = compact.Bytes()
	var first struct {
		Schema string          `json:"schema"`
		Error  json.RawMessage `json:"error"`
	}
	if err = json.Unmarshal(s.compact, &first); err != nil {
		return s, err
	}
	family, _, _ := strings.Cut(Schema, "/")
	switch {
	case first.Schema == Schema:
		if err = json.Unmarshal(s.compact, &s.Report); err == nil {
			err = s.Report.mend()
		}
	case first.Schema == "" && first.Error != nil:
		if err = json.Unmarshal(s.compact, &s.Failure); err == nil && s.Failure.Error.Code == "" {
			err = errors.New("it is no " + Schema)
		}
	case first.Schema == DiffSchema:
		err = fault.New(fault.BadInput, "it is a comparison, and no "+Schema, "run skilltest diff again with the --format that you want")
	case strings.HasPrefix(first.Schema, family+"/"):
		err = fault.New(fault.BadInput, fmt.Sprintf("it is %q, and this release reads %s", printable.Elide(first.Schema, 40), Schema), "use a newer skilltest")
	default:
		err = errors.New("it is no " + Schema)
	}
	return s, err
}

// mend refuses a report with no verdict, and supplies what else is missing or out of range.
func (r *Report) mend() error {
	if !slices.Contains(verdictOrder, r.Decision.Level) {
		return fmt.Errorf("decision.level is %q, which is no verdict", printable.Elide(string(r.Decision.Level), 40))
	}
	radar := &r.Views.Radar
	radar.Network = min(max(radar.Network, 0), 50)
	radar.Vulnerabilities = min(max(radar.Vulnerabilities, 0), 25)
	radar.Permissions = min(max(radar.Permissions, 0), 50)
	if in := r.Installed; in != nil {
		if len(in.Paths) == 0 {
			in.Paths = []string{r.Dir}
		}
		if in.State == Changed && in.Diff == nil {
			in.Diff = Compare(r, r)
		}
	}
	return nil
}

// JSON encodes the document as it was read, indented or on one line.
func (s Saved) JSON(oneLine bool) []byte {
	var b bytes.Buffer
	// Indenting what is deeply nested would multiply its size.
	if oneLine || nesting(s.compact) > 32 || json.Indent(&b, s.compact, "", "  ") != nil {
		b.Write(s.compact)
	}
	b.WriteByte('\n')
	return printable.JSON(b.Bytes())
}

func nesting(doc []byte) (deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(doc); i++ {
		switch c := doc[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[', c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']', c == '}':
			depth--
		}
	}
	return deepest
}

// Dir is the folder of the skill that the document concerns.
func (s Saved) Dir() string {
	if s.Report != nil {
		return s.Report.Dir
	}
	return s.Failure.Dir
}

// Merge puts documents in the order of their paths, as --all does, whatever
// order they came in. Identical ones count once; two that differ are both kept,
// so that no report can hide another.
func Merge(all []Saved) []Saved {
	elements := func(s Saved) []string {
		if s.Dir() == "." {
			return nil
		}
		return strings.Split(filepath.ToSlash(s.Dir()), "/")
	}
	rank := func(s Saved) int {
		if s.Report != nil && s.Report.Kind == skill.KindPlugin {
			return 1
		}
		return 0
	}
	sorted := slices.SortedFunc(slices.Values(all), func(a, b Saved) int {
		return cmp.Or(slices.Compare(elements(a), elements(b)), rank(a)-rank(b), bytes.Compare(a.compact, b.compact))
	})
	return slices.CompactFunc(sorted, func(a, b Saved) bool { return bytes.Equal(a.compact, b.compact) })
}
