package boot

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/host/cache"
)

// A store is the cache store for one kind of boot file. Several builds of
// skilltest may share a cache, so an entry is removed only when it has not been
// used for maxIdle.
type store struct {
	name    string
	maxIdle time.Duration // how long an unused entry stays
}

// ensure returns the entry for key, which fill builds if it is missing. The
// modification time of an entry's folder records its last use.
func (s store) ensure(ctx context.Context, key string, waiting func(), fill func(dir string) error) (cache.Entry, error) {
	entries, err := cache.NewStore(s.name)
	if err != nil {
		return cache.Entry{}, err
	}
	entry, err := entries.Ensure(ctx, key, cache.Builder{
		Waiting: waiting,
		Build:   func(dir string) (map[string]string, error) { return nil, fill(dir) },
	})
	if err != nil {
		return cache.Entry{}, err
	}
	// Neither failure does harm: an entry is made again, or is removed later.
	_ = os.Chtimes(entry.Dir, time.Time{}, time.Now())
	_ = s.prune(entries)
	return entry, nil
}

func (s store) prune(entries cache.Store) error {
	children, err := os.ReadDir(string(entries))
	if err != nil {
		return err
	}
	var keep []string
	stale := false
	for _, child := range children {
		if !child.IsDir() {
			continue
		}
		if info, err := child.Info(); err == nil && time.Since(info.ModTime()) > s.maxIdle {
			stale = true
		} else {
			// An entry that is being made has a suffix, and may be published at any time.
			name, _, _ := strings.Cut(child.Name(), ".")
			keep = append(keep, name)
		}
	}
	if !stale {
		return nil
	}
	return entries.Prune(keep...)
}
