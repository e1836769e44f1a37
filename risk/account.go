package risk

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/risk/internal/extract"
	"github.com/skilltest/skilltest/skill"
)

// A File is one of a subject's files.
type File struct {
	Path   string     `json:"path"`
	Status FileStatus `json:"status"`
}

// A FileStatus says how far a file was understood.
type FileStatus string

// The statuses.
const (
	FileParsed  = FileStatus(extract.Parsed)  // by a parser of its language
	FileMatched = FileStatus(extract.Matched) // line by line, for commands and secrets
	FileData    = FileStatus(extract.Data)    // media or an archive; searched for what it packs
	FileNotRead = FileStatus(extract.NotRead) // or not whole
)

// account says what was read and what was not. Every file is in one list or another.
func (a *Assessment) account(s *skill.Snapshot, read extract.Result) {
	statuses := map[string]FileStatus{}
	for _, f := range s.Files() {
		if f.Link == "" {
			statuses[f.Path] = FileNotRead
		}
	}
	for _, f := range read.Files {
		a.Files, statuses[f.Path] = append(a.Files, f.Path), FileStatus(f.Status)
	}
	slices.Sort(a.Files)
	a.Files = slices.Compact(a.Files)
	for _, name := range s.Skipped() {
		if !isInterpreterLink(s, name) {
			statuses[name] = FileNotRead
		}
	}
	for _, u := range slices.Concat(s.Unread(), read.Unread) {
		u.Blocking = u.Blocking && !isInterpreterLink(s, u.Path)
		if _, isFile := statuses[u.Path]; isFile && u.Blocking {
			statuses[u.Path] = FileNotRead
		}
		if note := u.Path + ": " + u.Reason; u.Blocking {
			a.Unverifiable = append(a.Unverifiable, note)
		} else {
			a.NotRead = append(a.NotRead, note)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(statuses)) {
		a.Statuses = append(a.Statuses, File{name, statuses[name]})
	}
	for _, ref := range read.Outside {
		a.NotRead = append(a.NotRead, fmt.Sprintf("%s: outside the skill (%s:%d)", ref.Target, ref.File, ref.Line))
	}
	// A secret in a file is something that the skill holds, not something that it does.
	a.Facts = slices.DeleteFunc(a.Facts, func(f behavior.Fact) bool { return f.Capability == act.HardCoded })
}

// isInterpreterLink reports whether a file is a virtual environment's link to the machine's Python.
func isInterpreterLink(s *skill.Snapshot, name string) bool {
	f, _ := s.File(name)
	_, inEnvironment := s.File(path.Join(path.Dir(name), "..", "pyvenv.cfg"))
	isPython := func(name string) bool { return strings.TrimRight(path.Base(name), "0123456789.") == "python" }
	return inEnvironment && isPython(name) && isPython(f.Link)
}
