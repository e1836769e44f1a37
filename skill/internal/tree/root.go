// Package tree lists and reads a hostile folder, within bounds, without
// leaving it and without blocking on anything in it.
package tree

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"syscall"
)

// A Root is a folder as an [fs.ReadLinkFS]. Unlike [os.Root.FS], it takes names
// that are not UTF-8, and opening a pipe does not wait for a writer.
type Root struct{ *os.Root }

// OpenRoot opens dir, which may itself be a link.
func OpenRoot(dir string) (Root, error) {
	// With the final dot, anything but a folder fails before it is opened.
	root, err := os.OpenRoot(dir + string(os.PathSeparator) + ".")
	return Root{root}, err
}

// Open opens a file for reading.
func (r Root) Open(name string) (fs.File, error) {
	f, err := r.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// ReadLink returns a link's target.
func (r Root) ReadLink(name string) (string, error) { return r.Readlink(name) }

// ErrTooLarge is the error of [Read] for a file past its limit.
var ErrTooLarge = errors.New("file too large")

// Read returns a regular file of at most limit bytes. It checks the file that
// it opened, which need not be the one that was listed.
func Read(fsys fs.FS, path string, limit int64) (string, error) {
	f, err := fsys.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("not a regular file")
	case info.Size() > limit:
		return "", ErrTooLarge
	}
	var data strings.Builder
	data.Grow(int(max(0, info.Size())))
	n, err := io.Copy(&data, io.LimitReader(f, min(limit, math.MaxInt64-1)+1))
	switch {
	case err != nil:
		return "", err
	case n > limit:
		return "", ErrTooLarge
	}
	return data.String(), nil
}

// Cause strips the operation and the path from an error.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
