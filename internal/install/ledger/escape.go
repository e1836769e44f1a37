package ledger

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// escapeMark starts an escaped path. No real path holds a NUL.
const escapeMark = "\x00"

// EscapePath returns a path in a form that survives JSON, which replaces bytes
// that are not UTF-8. A path in UTF-8 is returned as it is.
func EscapePath(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return escapeMark + strconv.Quote(path)
}

// UnescapePath is the inverse of [EscapePath].
func UnescapePath(stored string) string {
	if quoted, ok := strings.CutPrefix(stored, escapeMark); ok {
		if path, err := strconv.Unquote(quoted); err == nil {
			return path
		}
	}
	return stored
}

// storedRecord is a Record whose paths are escaped.
type storedRecord Record

// MarshalJSON escapes the record's paths.
func (r Record) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedRecord(r.mapPaths(EscapePath)))
}

// UnmarshalJSON restores the record's paths.
func (r *Record) UnmarshalJSON(doc []byte) error {
	err := json.Unmarshal(doc, (*storedRecord)(r))
	*r = r.mapPaths(UnescapePath)
	return err
}

// mapPaths returns a copy of r with f applied to each path that is later opened or compared.
func (r Record) mapPaths(f func(string) string) Record {
	r.Dir = f(r.Dir)
	if files := r.Files; files != nil {
		r.Files = make(map[string]string, len(files))
		for name, digest := range files {
			r.Files[f(name)] = digest
		}
	}
	if r.Report != nil {
		r.Report = new(*r.Report)
		r.Report.Source, r.Report.Path = f(r.Report.Source), f(r.Report.Path)
		if r.Report.Install != nil {
			r.Report.Install = new(*r.Report.Install)
			r.Report.Install.From = f(r.Report.Install.From)
		}
	}
	return r
}
