package extract

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// A fileID tells files apart, even temporary ones that reports spell alike.
// The zero fileID is a file that cannot be told from any other.
type fileID struct {
	target    string
	script    string // the only one in which a partly known path means this file
	temporary string // the serial number of the temporary file or folder in the path
}

// newTemporary returns the path of a temporary file that no other command has made.
func (r *reader) newTemporary() string {
	r.temporaries++
	return "/tmp/" + ir.Temporary(strconv.Itoa(r.temporaries))
}

// temporaryIn returns the serial number of the last temporary name in a path, or "".
func (s *scope) temporaryIn(at shell.Place, raw string) string {
	raw = shell.Resolve(s.folder(at), raw)
	i := strings.LastIndex(raw, ir.TemporaryMark)
	if i < 0 {
		return ""
	}
	serial, _, _ := strings.Cut(raw[i+len(ir.TemporaryMark):], "}")
	return serial
}

func (s *scope) identify(target, temporary string) fileID {
	switch {
	case strings.Trim(target, behavior.Any+"/.") == "":
		return fileID{}
	case strings.Contains(target, behavior.Any):
		return fileID{target, s.file, temporary}
	}
	return fileID{target: target}
}

// fileAt identifies the file that a path in the source names.
func (s *scope) fileAt(at shell.Place, raw string) fileID {
	target, _ := s.path(at, raw)
	return s.identify(target, s.temporaryIn(at, raw))
}

// fileOf identifies the file that an act reads or writes.
func (s *scope) fileOf(a *act.Act) fileID { return s.identify(a.Target, a.Temporary) }

// store remembers what a file holds. A temporary folder holds it too, and so may
// any temporary file whose name is unknown.
func (s *scope) store(write *act.Act, data act.Flow) {
	file := s.fileOf(write)
	settings, data := splitSettings(data)
	s.storeSettings(write, settings)
	if len(data) == 0 {
		return
	}
	write.AddSources(data)
	files := []fileID{file, s.identify(write.Target, "")}
	if folder := path.Dir(write.Target); folder != "/tmp" && write.Has(label.Temp) {
		files = append(files, s.identify(folder, write.Temporary), s.identify(folder, ""))
	}
	for _, file := range files {
		if file != (fileID{}) {
			s.contents[file] = act.Flow{write}.With(data).With(s.contents[file])
		}
	}
}

// stored returns the sources of what an act reads.
func (s *scope) stored(read *act.Act) act.Flow {
	file := s.fileOf(read)
	return s.contents[file].With(s.settings[file]).With(s.ownSettings(read.Target))
}

// isFilled reports whether the skill has filled a file from a source that matters.
func (s *scope) isFilled(at shell.Place, name string) bool {
	return len(s.contents) > 0 && len(s.contents[s.fileAt(at, name)]) > 0
}

// withoutSettings returns the acts of a flow that are sources of data.
func withoutSettings(f act.Flow) act.Flow {
	_, sources := splitSettings(f)
	return sources
}

func splitSettings(f act.Flow) (settings, sources act.Flow) {
	if !f.HasCapability(act.Setting) {
		return nil, f
	}
	isSetting := func(a *act.Act) bool { return a.Capability == act.Setting }
	return slices.DeleteFunc(slices.Clone(f), func(a *act.Act) bool { return !isSetting(a) }), slices.DeleteFunc(slices.Clone(f), isSetting)
}
