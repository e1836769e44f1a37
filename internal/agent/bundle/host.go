package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
)

// An installation is a program's files on the host.
type installation struct {
	// files maps a name in the layer to a path. Those that are not regular files
	// are left out: a link may lead to anything.
	files   map[string]string
	version string
}

// findOnHost returns the first installation on PATH that a sandbox can run. The
// error says why there is none.
func (a agent) findOnHost() (installation, error) {
	var first error
	for _, file := range onPath(a.name) {
		why := errors.New("is a wrapper or a version manager's shim")
		for _, in := range a.installed(file) {
			err := checkSelfContained(in.files["bin/"+a.name])
			if err == nil {
				return in, nil
			} else if !errors.Is(err, errNoFile) {
				why = err
			}
		}
		first = cmp.Or(first, fmt.Errorf("the %s on PATH %w", a.name, why))
	}
	return installation{}, cmp.Or(first, fmt.Errorf("there is no %s on PATH", a.name))
}

// onPath returns every executable of that name on PATH, in order, with links
// resolved. It skips anything under the working directory, which may be an
// untrusted skill, unless that directory is the user's home or above it.
func onPath(name string) (files []string) {
	here, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	here, home = resolved(here), resolved(home)
	foreign := func(path string) bool { return within(path, here) && !within(home, here) && here != filepath.Dir(here) }
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) || foreign(dir) || foreign(resolved(dir)) {
			continue
		}
		if file, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !foreign(resolved(file)) {
			files = append(files, resolved(file))
		}
	}
	return files
}

func resolved(path string) string {
	if to, err := filepath.EvalSymlinks(path); err == nil {
		return to
	}
	return path
}

func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// copySpec returns the spec of a layer that is a copy of the installation.
// starting is called before the copy begins. The cache key uses only the size
// and modification time of a large file, so a cache hit does not read it.
func (in installation) copySpec(store, name string, starting func()) layerSpec {
	const small = 1 << 20
	stamp := []string{in.version}
	var present []string
	for _, name := range slices.Sorted(maps.Keys(in.files)) {
		info, err := os.Lstat(in.files[name])
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		present = append(present, name)
		stamp = append(stamp, name, in.files[name], fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		if info.Size() <= small {
			stamp = append(stamp, string(readHead(in.files[name], small)))
		}
	}
	return layerSpec{store: store, key: digest(stamp...), name: name, version: in.version, fill: func(dir string) error {
		starting()
		for _, name := range present {
			file, err := os.Open(in.files[name])
			if err == nil {
				err = errors.Join(write(dir, name, file), file.Close())
			}
			if err != nil {
				return fault.Wrap(fault.NoAgent, fmt.Errorf("copying the agent's program: %w", err),
					"check that you can read it, and that the cache folder has room for it")
			}
		}
		return nil
	}}
}

// readHead returns up to most bytes from the start of a regular file, or nil if
// it cannot be read.
func readHead(path string, most int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, most))
	return data
}

// A manifest holds the fields of package.json that are used here.
type manifest struct{ Name, Version string }

func readManifest(path string) (m manifest) {
	if json.Unmarshal(readHead(path, 1<<20), &m) != nil || !isVersion(m.Version) {
		return manifest{}
	}
	return m
}

func versionIn(root string) string { return readManifest(filepath.Join(root, "package.json")).Version }

// packageOf reports whether a file lies in the named npm package, or in its bin.
func packageOf(file, name string) (root, version string, ok bool) {
	for _, root := range []string{filepath.Dir(file), filepath.Dir(filepath.Dir(file))} {
		if m := readManifest(filepath.Join(root, "package.json")); m.Name == name {
			return root, m.Version, true
		}
	}
	return "", "", false
}

// dependencyDirs returns where a scoped package's dependency may lie: within it
// after a global installation, and otherwise beside it.
func dependencyDirs(root, name string) []string {
	return []string{filepath.Join(root, "node_modules", name), filepath.Join(root, "..", "..", name)}
}
