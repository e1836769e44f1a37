package vm

import (
	"context"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"

	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/vm/internal/daemon"
)

func (driver) Clean(ctx context.Context) (removed []string, err error) {
	var errs *multierror.Error
	note := func(more []string, err error) {
		removed, errs = append(removed, more...), multierror.Append(errs, err)
	}
	if store, err := cache.NewStore(savedStore); err == nil {
		note(cleanStore(store))
	}
	// With no daemon that a run could use, no run has left anything else.
	if endpoint, err := daemon.Find(); err == nil {
		note(cleanStore(sharedStore(endpoint.Scratch)))
		note(cleanSlots(ctx, endpoint))
	}
	return removed, errs.ErrorOrNil()
}

// cleanStore removes the partial entries of crashed builds.
func cleanStore(store cache.Store) (removed []string, err error) {
	folders := foldersOf(store)
	unfinished, _ := filepath.Glob(filepath.Join(string(store), "*.partial"))
	if len(unfinished) == 0 {
		return nil, nil
	}
	err = store.Prune(keysOf(folders)...)
	for _, path := range unfinished {
		if !exists(path) && !exists(strings.TrimSuffix(path, ".partial")) {
			removed = append(removed, "folder "+path)
		}
	}
	return removed, err
}

func cleanSlots(ctx context.Context, endpoint daemon.Endpoint) (removed []string, err error) {
	var dirs []string
	children, _ := os.ReadDir(endpoint.Scratch)
	for _, child := range children {
		if child.IsDir() && strings.HasPrefix(child.Name(), slotPrefix) {
			dirs = append(dirs, filepath.Join(endpoint.Scratch, child.Name()))
		}
	}
	conn, err := endpoint.Dial(ctx)
	if errors.Is(err, daemon.ErrNotRunning) {
		if len(dirs) == 0 {
			return nil, nil
		}
		conn, err = endpoint.Connect(ctx) // a domain can outlive its daemon
	}
	if err != nil {
		return nil, err
	}
	defer conn.Close()

	marks, err := conn.Marked(ctx, namespace)
	errs := multierror.Append(nil, err)
	for name, mark := range marks {
		if dir, ok := slotOf(name, mark); ok {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		swept, err := sweep(ctx, conn, dir)
		errs = multierror.Append(errs, err)
		if swept.domain {
			removed = append(removed, "domain "+filepath.Base(dir))
		}
		if swept.folder {
			removed = append(removed, "folder "+dir)
		}
	}
	return removed, errs.ErrorOrNil()
}

// slotOf returns the folder of a domain's slot, if the domain's metadata says
// that it is this user's and the slot's lock file exists.
func slotOf(name, mark string) (dir string, ok bool) {
	var owner struct {
		UID  int    `xml:"uid,attr"`
		Lock string `xml:"lock,attr"`
	}
	ok = xml.Unmarshal([]byte(mark), &owner) == nil && owner.UID == os.Geteuid() &&
		strings.HasPrefix(name, slotPrefix) && filepath.Base(owner.Lock) == name+lockSuffix && exists(owner.Lock)
	return strings.TrimSuffix(owner.Lock, lockSuffix), ok
}

// A sweepResult says whether a slot was free, and what was removed from it.
type sweepResult struct{ free, domain, folder bool }

// sweep destroys the domain and removes the folder of a slot, unless a process
// holds its lock.
func sweep(ctx context.Context, conn *daemon.Conn, dir string) (s sweepResult, err error) {
	var lock *cache.Lock
	if lock, s.free, err = cache.TryAcquire(dir + lockSuffix); !s.free {
		return s, err
	}
	defer lock.Release()
	if s.domain, err = conn.Destroy(ctx, filepath.Base(dir)); err != nil || !exists(dir) {
		return s, err
	}
	err = os.RemoveAll(dir)
	s.folder = err == nil
	return s, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
