package skill

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/skill/internal/plugin"
)

// A Member is a skill, or another plugin, inside a plugin. An agent loads it as
// a unit, so it is read as it would be by itself.
type Member struct {
	Dir      string // within the plugin, with slashes
	Snapshot *Snapshot
}

// Split returns a plugin's members, and the rest of it: a snapshot whose Files
// are those outside every member, though its File still finds them all. A
// skill has no members, and is its own rest.
func (s *Snapshot) Split() (rest *Snapshot, members []Member) {
	if len(s.members) == 0 {
		return s, nil
	}
	rest = new(*s)
	rest.members, rest.whole, rest.within = nil, s, ""
	rest.files = slices.Clone(s.files)
	for _, m := range slices.Backward(s.members) {
		// A file of a member that the plugin's manifest points to is the plugin's too.
		start, end := below(s.files, m.Dir)
		shared := slices.DeleteFunc(slices.Clone(s.files[start:end]), func(f File) bool { return s.roles[f.Path] == 0 || IsMain(path.Base(f.Path)) })
		rest.files = slices.Replace(rest.files, start, end, shared...)
	}
	return rest, slices.Clone(s.members)
}

// Whole returns the plugin that s is the rest or a member of, and the folder of
// s within it. Any other snapshot is its own whole, at ".".
func (s *Snapshot) Whole() (whole *Snapshot, dir string) {
	if s.whole == nil {
		return s, "."
	}
	return s.whole, path.Clean(s.within)
}

// below returns the range of sorted files that lie in a folder.
func below(files []File, dir string) (start, end int) {
	start, _ = slices.BinarySearchFunc(files, dir+"/", byPath)
	end, _ = slices.BinarySearchFunc(files, dir+"0", byPath) // "0" follows "/"
	return start, end
}

// addMembers finds the outermost skills and plugins below dir, in the plugin s at base.
func (l *loader) addMembers(s *Snapshot, base, dir string) {
	for _, name := range l.listing.Names(path.Join(base, dir)) {
		child := path.Join(dir, name)
		f := loadedFolder{l, path.Join(base, child)}
		if !l.listing.IsFolder(f.base) {
			continue
		}
		m := &Snapshot{name: name, kind: KindSkill, whole: s, within: child}
		if main := f.main(); main != "" && f.Text(main) != "" && f.Resolve(main) == "" {
			s.roles[loadedFolder{l, base}.Resolve(path.Join(child, main))] = plugin.Prompt // it links to elsewhere in the plugin
		} else if _, isPlugin := plugin.Describe(f); main == "" && isPlugin && !holdsDescriptor(f.base) {
			m.kind = KindPlugin
		}
		if m.kind == KindSkill && (f.main() == "" || f.Resolve(f.main()) == "") {
			l.addMembers(s, base, child)
			continue
		}
		start, end := below(s.files, child)
		for _, file := range s.files[start:end] {
			file.Path = strings.TrimPrefix(file.Path, child+"/")
			m.files = append(m.files, file)
		}
		l.interpret(m, f)
		s.members = append(s.members, Member{child, m})
	}
	if dir == "." {
		slices.SortFunc(s.members, func(a, b Member) int { return strings.Compare(a.Dir+"/", b.Dir+"/") })
	}
}
