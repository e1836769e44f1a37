package world

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/guest/wire"
)

const day = 24 * time.Hour

// A tree lists files in an order in which they can be created. Nothing in it
// is ever replaced, and nothing lies beneath a file or a link, so creating it
// writes through no link. The zero value is empty.
type tree struct {
	files []wire.File
	isDir map[string]bool
}

// add adds f, after the folders that it lacks, and reports whether it could.
func (t *tree) add(f wire.File) bool {
	if _, taken := t.isDir[f.Path]; taken || f.Path == "." || !fs.ValidPath(f.Path) {
		return false
	}
	if dir := path.Dir(f.Path); dir != "." && !t.isDir[dir] && !t.add(folder(dir, 0o755, f.ModTime)) {
		return false
	}
	if t.isDir == nil {
		t.isDir = make(map[string]bool)
	}
	t.isDir[f.Path] = f.Mode.IsDir()
	t.files = append(t.files, f)
	return true
}

// addUnder adds files beneath dir, except those whose path or link would lead
// out of it, and returns the ones that it added.
func (t *tree) addUnder(dir string, files []wire.File, modified time.Time) (added []wire.File) {
	t.add(folder(dir, 0o755, modified))
	for _, f := range files {
		if !fs.ValidPath(f.Path) || f.Link != "" && !staysInside(f.Path, f.Link) {
			continue
		}
		f.ModTime = modified
		if f.Link != "" {
			f.Mode = fs.ModeSymlink | 0o777
		}
		placed := f
		placed.Path = path.Join(dir, f.Path)
		if t.add(placed) {
			added = append(added, f)
		}
	}
	return added
}

// staysInside reports whether a link at name leads to a place in the same
// tree, whatever other links of that tree it passes through. That holds when
// it climbs only at the start, where every folder is a real one.
func staysInside(name, target string) bool {
	elements := strings.Split(target, "/")
	for len(elements) > 0 && (elements[0] == ".." || elements[0] == ".") {
		elements = elements[1:]
	}
	return !path.IsAbs(target) && !slices.Contains(elements, "..") && fs.ValidPath(path.Join(path.Dir(name), target))
}

func folder(name string, perm fs.FileMode, modified time.Time) wire.File {
	return wire.File{Path: name, Mode: fs.ModeDir | perm, ModTime: modified}
}

func fileMode(executable bool) fs.FileMode {
	if executable {
		return 0o755
	}
	return 0o644
}
