//go:build linux

// Package claim makes folders that a later run can tell from those of live runs.
//
// A folder is claimed by a lock, which the kernel drops when its holder dies.
// Unlike a process id, that holds across PID namespaces and is never reused.
package claim

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const suffixLen = 12

// A Dir is a claimed folder. Closing it gives up the claim.
type Dir struct{ *os.File }

// New makes and claims a folder in parent whose name starts with prefix.
func New(parent, prefix string) (Dir, error) {
	// Another run's sweep may take the folder before the lock is had.
	for range 10 {
		path := filepath.Join(parent, prefix+strings.ToLower(rand.Text()[:suffixLen]))
		if err := os.Mkdir(path, 0o700); err != nil {
			return Dir{}, err
		}
		dir, err := lock(path)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.EWOULDBLOCK) {
			return dir, err
		}
	}
	return Dir{}, fmt.Errorf("folders made in %s keep being removed", parent)
}

// Sweep calls remove for each folder that New made and that nobody claims any
// more; only root sweeps for others. What cannot be removed waits for next time.
// It returns the paths that were removed.
func Sweep(parent, prefix string, remove func(path string) error) (removed []string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if suffix, ok := strings.CutPrefix(entry.Name(), prefix); !ok || len(suffix) != suffixLen {
			continue
		}
		if dir, err := lock(filepath.Join(parent, entry.Name())); err == nil {
			if remove(dir.Name()) == nil {
				removed = append(removed, dir.Name())
			}
			dir.Close()
		}
	}
	return removed
}

func lock(path string) (Dir, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return Dir{}, err
	}
	var st unix.Stat_t
	if err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		err = unix.Lstat(path, &st)
	}
	if err == nil && os.Geteuid() != 0 && int(st.Uid) != os.Geteuid() {
		err = fs.ErrPermission
	}
	if err != nil {
		f.Close()
		return Dir{}, fmt.Errorf("claiming %s: %w", path, err)
	}
	return Dir{f}, nil
}
