package staging

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/internal/host/cache"
)

// In the temporary folder, an area lies beside its lock in a folder of its own.
// The area is made second, so one whose lock is free has lost its process.
const (
	tempPrefix = "skilltest-staging-"
	tempLock   = "lock"
	tempArea   = "area"
)

func inTemp() (*Area, error) {
	top, err := os.MkdirTemp("", tempPrefix)
	if err != nil {
		return nil, err
	}
	area := &Area{Dir: filepath.Join(top, tempArea), top: top}
	if area.lock, _, err = cache.TryAcquire(filepath.Join(top, tempLock)); err == nil {
		err = os.Mkdir(area.Dir, 0o700)
	}
	if err != nil {
		area.Remove()
		return nil, err
	}
	return area, nil
}

// Clean removes the areas that dead processes left in the temporary folder, and
// returns their paths. Those in the cache go with [cache.Clean].
func Clean() (removed []string, errs error) {
	entries, _ := os.ReadDir(os.TempDir()) // what cannot be listed cannot be cleaned
	for _, e := range entries {
		top := filepath.Join(os.TempDir(), e.Name())
		if !e.IsDir() || !strings.HasPrefix(e.Name(), tempPrefix) || !abandoned(top) {
			continue
		}
		if err := os.RemoveAll(top); err != nil {
			errs = errors.Join(errs, err)
		} else {
			removed = append(removed, top)
		}
	}
	return removed, errs
}

func abandoned(top string) bool {
	// Anyone can make a folder of this name, with a link or a pipe for a lock.
	if info, err := os.Lstat(filepath.Join(top, tempLock)); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if _, err := os.Lstat(filepath.Join(top, tempArea)); err != nil {
		return false
	}
	lock, free, _ := cache.TryAcquire(filepath.Join(top, tempLock))
	if free {
		lock.Release()
	}
	return free
}
