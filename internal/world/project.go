package world

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/docker/go-units"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/guest/wire"
)

// A project is held in memory and again in the sandbox, so it is bounded.
const (
	maxProjectFiles = 10_000
	maxProjectBytes = 64 << 20
)

const smallerProject = "give --project a smaller folder of the repository"

var errTooLarge = errors.New("too large")

// A Project is the files that a skill is given to work on.
type Project struct {
	name  string
	files []wire.File
}

// ReadProject reads the files beneath dir that git tracks, as they are on disk.
//
// It runs no program and writes nothing. Of the repository it reads only the
// index, for the names; it follows no link, and leaves out submodules.
func ReadProject(dir string) (*Project, error) {
	root, err := openFolder(dir)
	if err != nil {
		return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot open the project: %w", err), "give --project a folder of a git repository")
	}
	defer root.Close()

	names, err := trackedNames(root.Name())
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, fault.New(fault.BadInput, "git tracks no file in "+dir, "run git add there, or leave out --project to use a sample")
	case len(names) > maxProjectFiles:
		return nil, fault.New(fault.BadInput, fmt.Sprintf("%s has %d tracked files, and the limit is %d", dir, len(names), maxProjectFiles), smallerProject)
	}

	p := &Project{name: filepath.Base(root.Name())}
	r := projectReader{root: root, realDirs: map[string]bool{".": true}, remaining: maxProjectBytes}
	for _, name := range names {
		switch f, err := r.read(name); {
		case err == nil:
			p.files = append(p.files, f)
		case errors.Is(err, errTooLarge):
			return nil, fault.New(fault.BadInput, fmt.Sprintf("the tracked files of %s are over the limit of %s", dir, units.BytesSize(maxProjectBytes)), smallerProject)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot read the project: %w", err), "make the file readable, or "+smallerProject)
		}
	}
	return p, nil
}

// openFolder opens dir under its real, absolute name.
func openFolder(dir string) (*os.Root, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	return os.OpenRoot(dir)
}

type projectReader struct {
	root      *os.Root
	realDirs  map[string]bool
	remaining int64 // bytes left
}

// read returns a file or a link. Anything else, such as a submodule or a name
// that is reached through a link, does not exist.
func (r *projectReader) read(name string) (wire.File, error) {
	if !r.isRealDir(path.Dir(name)) {
		return wire.File{}, fs.ErrNotExist
	}
	info, err := r.root.Lstat(name)
	if err != nil {
		return wire.File{}, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := r.root.Readlink(name)
		return wire.File{Path: name, Link: filepath.ToSlash(target)}, err
	}
	data, err := readRegular(r.root.OpenFile, name, info, r.remaining)
	r.remaining -= int64(len(data))
	return wire.File{Path: name, Data: data, Mode: fileMode(info.Mode()&0o100 != 0)}, err
}

// isRealDir reports whether dir is a folder with no link on the way to it.
// os.Root alone would follow one that stays inside, as a link to .git does.
func (r *projectReader) isRealDir(dir string) bool {
	is, known := r.realDirs[dir]
	if !known && r.isRealDir(path.Dir(dir)) {
		info, err := r.root.Lstat(dir)
		is = err == nil && info.IsDir()
		r.realDirs[dir] = is
	}
	return is
}

// readRegular reads at most limit bytes from the regular file that Lstat
// described, and from nothing that has taken its place since.
func readRegular(open func(string, int, fs.FileMode) (*os.File, error), name string, info fs.FileInfo, limit int64) (string, error) {
	if !info.Mode().IsRegular() {
		return "", fs.ErrNotExist
	}
	if info.Size() > limit {
		return "", errTooLarge
	}
	f, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if opened, err := f.Stat(); err != nil || !os.SameFile(info, opened) {
		return "", fmt.Errorf("%s changed while it was read", name)
	}
	var data strings.Builder
	_, err = io.Copy(&data, io.LimitReader(f, info.Size()))
	return data.String(), err
}

// tracked returns the files to commit. The extra files come after the project's
// own, and so cannot replace them.
func tracked(own, extra []wire.File) []wire.File {
	files := slices.Concat(own, extra)
	for i := range files {
		files[i].Mode = fileMode(files[i].Mode&0o100 != 0)
	}
	return slices.DeleteFunc(files, func(f wire.File) bool { return !trackable(f.Path) })
}

// trackable reports whether git would let a worktree hold name. An index can
// be forged, so its names are not taken on trust.
func trackable(name string) bool {
	isGit := func(element string) bool { return strings.EqualFold(element, ".git") }
	elements := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	return fs.ValidPath(name) && !slices.ContainsFunc(elements, isGit)
}
