package cache

import (
	"context"
	"fmt"
	"time"

	"github.com/gofrs/flock"
)

// A Lock excludes other processes, and other Locks of this one. The system
// releases it when its process dies, so it is never stale.
//
// Its empty file stays behind: removing it would let two holders lock two
// different files of one name.
type Lock struct{ file *flock.Flock }

// A blocking file lock cannot be cancelled, so acquire polls.
const pollInterval = 50 * time.Millisecond

// TryAcquire takes the lock at path, in a folder that exists, if it is free.
func TryAcquire(path string) (lock *Lock, ok bool, err error) {
	file := flock.New(path)
	if ok, err = file.TryLock(); err != nil {
		return nil, false, fmt.Errorf("locking %s: %w", path, err)
	}
	if !ok {
		return nil, false, nil
	}
	return &Lock{file}, true, nil
}

// acquire takes the lock at path. If it has to wait it first calls waiting,
// which may be nil.
func acquire(ctx context.Context, path string, waiting func()) (*Lock, error) {
	for {
		if lock, ok, err := TryAcquire(path); ok || err != nil {
			return lock, err
		}
		if waiting != nil {
			waiting()
			waiting = nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// Release gives the lock up. It may be called more than once.
func (l *Lock) Release() { _ = l.file.Unlock() }
