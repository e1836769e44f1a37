package install

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skilltest/skilltest/internal/world/scrub"
	"github.com/skilltest/skilltest/skill"
)

// permissions chooses the modes of an installed skill's files and folders.
// Nobody may read one who could not read it in the source, or in the copy that
// it replaces.
type permissions struct{ source, replaced string }

func permissionsOf(s *skill.Snapshot, replaced string) permissions {
	return permissions{s.Dir(), replaced}
}

func (p permissions) file(f skill.File) fs.FileMode {
	mode := fs.FileMode(0o644)
	if f.Executable {
		mode = 0o755
	}
	if scrub.IsSecretFile(f.Path, f.Data) { // git and staged archives have no mode to go by
		return mode & 0o700
	}
	return mode &^ denied(p.source, f.Path) &^ denied(p.replaced, f.Path)
}

func (p permissions) folder(name string) fs.FileMode {
	mode := 0o755 &^ denied(p.replaced, name)
	if name == "." { // a source's own folder is often a temporary one
		return mode
	}
	return mode &^ denied(p.source, name)
}

// denied returns all the permission bits of the group and of others, for each
// of the two that may not read name in dir.
func denied(dir, name string) (bits fs.FileMode) {
	info, err := os.Stat(filepath.Join(dir, name))
	if dir == "" || err != nil {
		return 0
	}
	if info.Mode()&0o040 == 0 {
		bits |= 0o070
	}
	if info.Mode()&0o004 == 0 {
		bits |= 0o007
	}
	return bits
}

// restrict closes the files and folders of s in dir to those whom p denies them.
func (p permissions) restrict(dir string, s *skill.Snapshot) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	modes := map[string]fs.FileMode{}
	for folder := range foldersOf(s) {
		modes[folder] = p.folder(folder)
	}
	for _, f := range s.Files() {
		modes[f.Path] = p.file(f)
	}
	for name, mode := range modes {
		info, err := root.Lstat(name)
		if err != nil || info.Mode()&fs.ModeSymlink != 0 || info.Mode()&0o044&^mode == 0 {
			continue
		}
		if err := root.Chmod(name, info.Mode()&(mode|0o700)); err != nil {
			return err
		}
	}
	return nil
}
