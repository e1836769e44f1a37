package skill

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/skill/internal/tree"
)

// A diskFolder is a folder that is being searched, as package plugin asks for it.
type diskFolder struct {
	dir     string
	entries []fs.DirEntry // at its top
}

func openFolder(dir string) diskFolder {
	entries, _ := os.ReadDir(dir) // what the user cannot list, their agent cannot load
	return diskFolder{dir, entries}
}

func (f diskFolder) Names(dir string) (names []string) {
	if dir != "." {
		f = openFolder(filepath.Join(f.dir, filepath.FromSlash(dir)))
	}
	for _, e := range f.entries {
		names = append(names, e.Name())
	}
	return names
}

// Text returns "" for a file that cannot be read, which [Load] then reports.
func (f diskFolder) Text(name string) string {
	root, err := tree.OpenRoot(f.dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := tree.Read(root, name, Limits{}.OrDefault().FileBytes)
	text, _ := File{Data: data}.Text()
	return text
}

// main returns how the folder spells SKILL.md, or "" if it is no skill.
func (f diskFolder) main() string {
	for _, e := range f.entries {
		if IsMain(e.Name()) && !e.IsDir() {
			return e.Name()
		}
	}
	return ""
}

// A loadedFolder is a folder of what has been read, as package plugin asks for it.
type loadedFolder struct {
	*loader
	base string
}

func (f loadedFolder) Names(dir string) []string {
	resolved, _ := f.listing.Resolve(path.Join(f.base, dir))
	return f.listing.Names(resolved)
}

func (f loadedFolder) Text(name string) string {
	text, _ := f.text(path.Join(f.base, name))
	return text
}

func (f loadedFolder) Resolve(name string) string {
	resolved, _ := f.listing.Resolve(path.Join(f.base, name))
	switch rel, inside := strings.CutPrefix(resolved, f.base+"/"); {
	case resolved == f.base:
		return "."
	case inside || f.base == ".":
		return rel
	}
	return ""
}

// main returns how the folder spells SKILL.md, or "". Capitals sort first, so
// the specification's spelling wins.
func (f loadedFolder) main() string {
	for _, name := range f.Names(".") {
		if IsMain(name) && !f.listing.IsFolder(path.Join(f.base, name)) {
			return name
		}
	}
	return ""
}
