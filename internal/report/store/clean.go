package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A run holds the lock liveFile in its folder until its report is saved. Makers
// share the lock beside the store until they have theirs, and Clean takes it
// alone, so it never meets a folder that is yet to be claimed.
const liveFile = "live.lock"

func (s *Store) makers() *flock.Flock { return flock.New(s.dir + ".lock") }

// claim makes a run's folder and marks it as live. Where the file system has no
// locks the run goes on without one, and Clean, which gets none either, leaves it.
func (s *Store) claim(pattern string) (*Run, error) {
	makers := s.makers()
	_ = makers.RLock()
	defer makers.Close()
	dir, err := os.MkdirTemp(s.dir, pattern)
	if err != nil {
		return nil, err
	}
	r := &Run{dir: dir, store: s, live: flock.New(filepath.Join(dir, liveFile))}
	_ = r.live.Lock()
	return r, nil
}

func (r *Run) release() {
	if r.live != nil {
		_ = r.live.Close()
		_ = os.Remove(r.live.Path()) // it is empty, and means nothing unless it is held
	}
}

// Clean removes the runs that ended with no report, and returns their folders.
func Clean() (removed []string, _ error) {
	base, err := Dir()
	if err != nil {
		return nil, err
	}
	s := &Store{dir: filepath.Join(base, "runs")}
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	makers := s.makers()
	if err := makers.Lock(); err != nil {
		return nil, err
	}
	defer makers.Close()

	var errs []error
	for _, e := range entries {
		dir := filepath.Join(s.dir, e.Name())
		if !e.IsDir() || !crashed(dir) {
			continue
		}
		if err := os.RemoveAll(dir); err != nil {
			errs = append(errs, err)
		} else {
			removed = append(removed, dir)
		}
	}
	return removed, errors.Join(errs...)
}

func crashed(dir string) bool {
	unsaved := func() bool {
		_, err := os.Lstat(filepath.Join(dir, reportFile))
		return errors.Is(err, fs.ErrNotExist)
	}
	if !unsaved() {
		return false
	}
	live := flock.New(filepath.Join(dir, liveFile))
	defer live.Close()
	free, _ := live.TryLock()
	return free && unsaved() // it may have finished meanwhile
}
