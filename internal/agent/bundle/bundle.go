package bundle

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/sandbox"
)

// A Program is what a sandbox needs in order to run an agent.
type Program struct {
	Layer   sandbox.Layer // empty if every sandbox has the program
	Path    string        // in the sandbox
	Version string        // empty if the program's files do not tell
}

// Options say what may be done to get a program.
type Options struct {
	// Progress, if set, gets a line for each slow stage, and none if all is cached.
	Progress func(string)
	// Offline forbids a download.
	Offline bool
}

// The cache stores. Each kind of layer has its own, so that a script which is
// edited often does not evict a download.
const (
	copyStore     = "agents-copied"
	downloadStore = "agents-downloaded"
	commandStore  = "agents-commands"
)

// filesDir is the subfolder of a cache entry that holds the layer.
const filesDir = "files"

// A layerSpec gives a layer's cache key, and the function that builds it on a
// miss.
type layerSpec struct {
	store, key    string
	name, version string // the program is bin/name
	fill          func(dir string) error
}

func (r layerSpec) ensure(ctx context.Context, progress func(string)) (Program, error) {
	store, err := cache.NewStore(r.store)
	if err != nil {
		return Program{}, err
	}
	made := false
	entry, err := store.Ensure(ctx, r.key, cache.Builder{
		Waiting: func() { progress("waiting for another run to get " + r.name) },
		Build: func(dir string) (map[string]string, error) {
			made = true
			return nil, r.fill(filepath.Join(dir, filesDir))
		},
	})
	if ctx.Err() != nil {
		return Program{}, fault.Wrap(fault.Interrupted, fmt.Errorf("getting %s: %w", r.name, context.Cause(ctx)), "")
	} else if err != nil {
		return Program{}, err
	}
	// The modification time of an entry's folder records its last use.
	if _ = os.Chtimes(entry.Dir, time.Time{}, time.Now()); made {
		prune(store)
	}
	var content []string
	for _, name := range slices.Sorted(maps.Keys(entry.Files)) {
		content = append(content, name, entry.Files[name].Digest)
	}
	return Program{
		Layer: sandbox.Layer{Dir: entry.Path(filesDir), ID: digest(content...)},
		Path:  path.Join(sandbox.LayerDir, "bin", r.name), Version: r.version,
	}, nil
}

// prune removes all but the most recently used layers, and those that a running
// sandbox may still have mounted.
func prune(store cache.Store) {
	const (
		most  = 3
		inUse = 6 * time.Hour
	)
	children, _ := os.ReadDir(string(store))
	var folders []fs.FileInfo
	for _, child := range children {
		if info, err := child.Info(); err == nil && info.IsDir() {
			folders = append(folders, info)
		}
	}
	slices.SortFunc(folders, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var keep []string
	for i, folder := range folders {
		if key, _, _ := strings.Cut(folder.Name(), "."); i < most || time.Since(folder.ModTime()) < inUse {
			keep = append(keep, key)
		}
	}
	_ = store.Prune(keep...) // what stays is tried again next time
}

// write adds a file to the layer in dir. A sandbox's user is not the owner, so
// the modes are set whatever the umask.
func write(dir, name string, content io.Reader) error {
	target := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	err = errors.Join(err, file.Close())
	for ; name != "."; name = path.Dir(name) {
		err = errors.Join(err, os.Chmod(filepath.Join(dir, name), 0o755))
	}
	return errors.Join(err, os.Chmod(dir, 0o755))
}

// digest returns a SHA-256 hash of parts, shortened for use in a file name.
func digest(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
