package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// bounds limits the finished runs that a store keeps.
type bounds struct {
	runs  int
	bytes int64
}

var defaultBounds = bounds{runs: 100, bytes: 512 << 20}

// abandonedAfter is the age at which a run with no report is taken to have
// crashed. Until then it may belong to a skilltest that is still running.
const abandonedAfter = 24 * time.Hour

// prune removes the oldest of entries past b. Runs that the user asked to keep
// are neither removed nor counted. What it cannot remove is tried again by the
// next command, so errors are not reported.
func (s *Store) prune(entries []fs.DirEntry, b bounds) {
	var used bounds
	for _, e := range slices.Backward(entries) {
		dir := filepath.Join(s.dir, e.Name())
		if !e.IsDir() || mayBeLive(dir) || isKept(dir) {
			continue
		}
		used.runs++
		used.bytes += size(dir)
		if used.runs > b.runs || used.bytes > b.bytes && used.runs > 1 {
			_ = os.RemoveAll(dir)
		}
	}
}

func mayBeLive(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, reportFile)); err == nil {
		return false
	}
	info, err := os.Stat(dir)
	return err == nil && time.Since(info.ModTime()) < abandonedAfter
}

func size(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if info, err := d.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
