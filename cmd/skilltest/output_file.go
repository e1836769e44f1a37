package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/atomicfile"
)

// An outputFile is the file that --output names, once it is known to be safe to replace.
type outputFile struct {
	path    string      // without links, unless it is a stream
	stream  bool        // a device, pipe or open descriptor, which is written through
	existed bool        // as a regular file
	mode    fs.FileMode // for a new file
}

// claimOutput refuses a file that the command must not replace.
func claimOutput(name string, in inputs) (*outputFile, error) {
	f := &outputFile{path: name, mode: 0o666}
	info, err := os.Stat(name)
	if err != nil {
		_, err := os.Lstat(name)
		f.stream = err == nil // a dangling link, which open will refuse
		return f, nil
	}
	if !info.Mode().IsRegular() {
		f.stream = true
		return f, nil
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		f.path = resolved
	}
	if what := in.protects(f.path, info); what != "" {
		return nil, fault.New(fault.Usage, fmt.Sprintf("--output would replace %s: %s", what, name), "name another file")
	}
	if f.stream = isDescriptor(name); f.stream {
		f.path = name
	} else {
		f.existed, f.mode = true, info.Mode().Perm()
	}
	return f, nil
}

func isDescriptor(name string) bool {
	name = filepath.Clean(name)
	return strings.HasPrefix(name, "/dev/std") || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/")
}

// discardOlder gets rid of an older report before any work is done, so that not
// even a kill can leave it. The placeholder takes its place, except in a skill's
// folder, where it would be read as a part of the skill.
func (f *outputFile) discardOlder(placeholder []byte) error {
	if !f.existed || inSkillFolder(f.path) && os.Remove(f.path) == nil {
		return nil
	}
	return f.replace(placeholder)
}

// replace writes the file whole. Where there is no room or permission for a
// second file, it writes over the first.
func (f *outputFile) replace(data []byte) error {
	err := atomicfile.Write(f.path, data, f.mode)
	if err == nil || !f.existed {
		return err
	}
	if os.WriteFile(f.path, data, f.mode) == nil {
		return nil
	}
	_ = os.Remove(f.path) // neither an older report nor half of this one may stay
	return err
}

// open makes sure that the file can be written. A regular file is replaced on Close.
func (f *outputFile) open() (io.WriteCloser, error) {
	if f.stream {
		file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0) // whoever opened a descriptor chose what to keep
		if err != nil {
			return nil, err
		}
		return file, nil
	}
	if !f.existed { // the folder may be the skill's own, so nothing stays in it while that is read
		trial, err := os.CreateTemp(filepath.Dir(f.path), ".skilltest")
		if err == nil {
			err = errors.Join(trial.Close(), os.Remove(trial.Name()))
		}
		if err != nil {
			return nil, err
		}
	}
	return &heldFile{file: f}, nil
}

// A heldFile keeps what is written in memory until it is closed.
type heldFile struct {
	bytes.Buffer
	file *outputFile
}

func (h *heldFile) Close() error { return h.file.replace(h.Bytes()) }

func cannotWriteReport(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // its path is a temporary one
	}
	return fault.Wrap(fault.BadInput, fmt.Errorf("cannot write the report to %s: %w", cmp.Or(name, "standard output"), err),
		"give --output a file in a folder that you can write")
}
