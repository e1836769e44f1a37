// Package gitrepo finds a git repository on disk, tells whose it is, and lists
// what has changed in its worktree since it branched. It runs no program, sends
// nothing and writes nothing.
//
// It uses go-git's storage and not its Repository, which would link in every
// transport and refuses repositories for their extensions.
package gitrepo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// Errors from [Find].
var (
	ErrNotFound   = errors.New("there is none at or above it")
	ErrBrokenLink = errors.New("does not lead to a git repository")
)

// A Location says where a repository keeps its data.
type Location struct {
	Worktree  string // the top of the checkout; "" for a bare repository
	GitDir    string // holds HEAD and the index
	CommonDir string // holds objects and refs; it differs from GitDir in a linked worktree
}

// Find returns the repository whose worktree holds dir, and dir's path from the
// top of that worktree: "" for the top itself, or else ending in a slash.
func Find(dir string) (loc Location, prefix string, err error) {
	top, err := realPath(dir)
	if err != nil {
		return Location{}, "", err
	}
	for ; !exists(filepath.Join(top, ".git")); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return Location{}, "", ErrNotFound
		}
		prefix = filepath.Base(top) + "/" + prefix
	}
	if loc = checkout(top); !isDir(loc.GitDir) {
		return Location{}, "", fmt.Errorf("%s %w", filepath.Join(top, ".git"), ErrBrokenLink)
	}
	return loc, prefix, nil
}

// At returns the repository that git would clone from dir: a checkout, a linked
// worktree, or a bare repository at dir or dir.git. It does not search upwards.
func At(dir string) (Location, bool) {
	for _, loc := range []Location{checkout(dir), locationOf("", dir), locationOf("", dir+".git")} {
		if head, err := os.Stat(filepath.Join(loc.GitDir, "HEAD")); err == nil && head.Mode().IsRegular() {
			return loc, true
		}
	}
	return Location{}, false
}

// Filesystem returns the repository's files, as go-git's storage takes them.
func (l Location) Filesystem() billy.Filesystem {
	return dotgit.NewRepositoryFilesystem(osfs.New(l.GitDir), osfs.New(l.CommonDir))
}

// checkout follows top/.git, which in a linked worktree or a submodule is a file.
func checkout(top string) Location {
	dotGit := filepath.Join(top, ".git")
	return locationOf(top, readPointer(dotGit, "gitdir: ", dotGit))
}

func locationOf(worktree, gitDir string) Location {
	return Location{worktree, gitDir, readPointer(filepath.Join(gitDir, "commondir"), "", gitDir)}
}

// readPointer returns the folder that a small regular file names after prefix,
// or fallback if there is no such file.
func readPointer(file, prefix, fallback string) string {
	const maxBytes = 8 << 10
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return fallback
	}
	text, err := os.ReadFile(file)
	to, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	switch {
	case err != nil || !ok || to == "":
		return fallback
	case filepath.IsAbs(to):
		return to
	}
	return filepath.Join(filepath.Dir(file), to)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
