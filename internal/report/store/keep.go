package store

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/internal/guest/wire"
)

// Kept is a copy of a sandbox's files, made to be looked at and not to be run:
// nothing in it is executable or a link, and git finds no repository in it.
type Kept struct {
	root *os.Root
}

const keptFolder = "kept"

// Pin exempts the run from pruning, as [Run.Keep] does, even if it has no files to keep.
func (r *Run) Pin() error { return os.MkdirAll(filepath.Join(r.dir, keptFolder), 0o700) }

func isKept(run string) bool {
	_, err := os.Lstat(filepath.Join(run, keptFolder))
	return err == nil
}

// Keep creates the folder for the files of the named sandbox.
func (r *Run) Keep(sandbox string) (*Kept, error) {
	dir := filepath.Join(r.dir, keptFolder, sandbox)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Kept{root: root}, nil
}

// Dir is the folder that holds the copy.
func (k *Kept) Dir() string { return k.root.Name() }

// Add copies one file. A link becomes a text file that holds its target.
func (k *Kept) Add(f wire.File) error {
	name := defuse(f.Path)
	if f.Mode.IsDir() {
		return k.root.MkdirAll(name, 0o700)
	}
	if err := k.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if f.Link != "" {
		return k.root.WriteFile(name+".link", []byte(f.Link+"\n"), 0o600)
	}
	return k.root.WriteFile(name, []byte(f.Data), 0o600)
}

// Close releases the folder.
func (k *Kept) Close() error { return k.root.Close() }

// defuse renames what makes git treat a folder as a repository, plain or bare.
// A shell prompt runs git in every folder that it enters, and git runs what a
// repository's configuration names.
func defuse(name string) string {
	parts := strings.Split(strings.TrimPrefix(path.Clean("/"+name), "/"), "/")
	for i, p := range parts {
		if strings.EqualFold(p, ".git") || strings.EqualFold(p, "HEAD") {
			parts[i] = p + ".kept"
		}
	}
	return path.Join(append([]string{"."}, parts...)...)
}
