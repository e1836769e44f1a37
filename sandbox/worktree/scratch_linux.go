package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skilltest/skilltest/sandbox/worktree/internal/claim"
)

// The reduced mode cannot mount, so its files are in a folder of the host.
const scratchPrefix = "skilltest-sandbox-"

func scratchParent(id identity) string {
	if id.separateUser {
		return "/tmp" // root's own TMPDIR may be closed to others
	}
	return os.TempDir()
}

func newScratch(id identity) (claim.Dir, error) {
	// Probes report paths after links, and must find the home among them.
	parent, err := filepath.EvalSymlinks(scratchParent(id))
	if err != nil {
		return claim.Dir{}, err
	}
	dir, err := claim.New(parent, scratchPrefix)
	if err != nil {
		return claim.Dir{}, err
	}
	return dir, dir.Chown(id.uid, id.gid)
}

// sweepScratch removes the folders of runs whose guest was killed as well.
func sweepScratch(id identity) []string {
	return claim.Sweep(scratchParent(id), scratchPrefix, removeScratch)
}

// removeScratch removes a folder in which a step may have made folders that
// their owner cannot enter. It follows no link out of it.
func removeScratch(dir string) error {
	err := os.RemoveAll(dir)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	unlock(root)
	return os.RemoveAll(dir)
}

// unlock opens every folder below root to its owner, as far as it can.
func unlock(root *os.Root) {
	dir, err := root.Open(".")
	if err != nil {
		return
	}
	entries, _ := dir.ReadDir(-1)
	dir.Close()
	for _, entry := range entries {
		if !entry.IsDir() || root.Chmod(entry.Name(), 0o700) != nil {
			continue
		}
		if below, err := root.OpenRoot(entry.Name()); err == nil {
			unlock(below)
			below.Close()
		}
	}
}
