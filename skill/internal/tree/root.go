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
	"sync"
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

const bufferSize = 32 << 10

// buffers are shared, as most files are far smaller than one.
var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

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
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	n, err := io.CopyBuffer(&data, io.LimitReader(f, min(limit, math.MaxInt64-1)+1), buffer[:])
	switch {
	case err != nil:
		return "", err
	case n > limit:
		return "", ErrTooLarge
	}
	return data.String(), nil
}

// ReadEnds returns up to n bytes from each end of a regular file. The tail is
// empty if the head is all of it, or if the file cannot be read at an offset.
func ReadEnds(fsys fs.FS, path string, n int64) (head, tail string) {
	f, err := fsys.Open(path)
	if err != nil {
		return "", ""
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", ""
	}
	first, _ := io.ReadAll(io.LimitReader(f, n)) // the file is reported as unread in any case
	var last []byte
	if at, ok := f.(io.ReaderAt); ok && info.Size() > n {
		last, _ = io.ReadAll(io.NewSectionReader(at, info.Size()-n, n))
	}
	return string(first), string(last)
}

// Cause strips the operation and the path from an error.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
