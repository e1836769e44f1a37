package world

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/skilltest/skilltest/internal/fault"
)

const (
	maxIndexBytes   = 128 << 20
	maxGitFileBytes = 8 << 10
)

// trackedNames lists what git tracks beneath dir, relative to it.
//
// It decodes the index without opening the repository, so no setting has any
// effect, and an extension that go-git refuses is no obstacle.
func trackedNames(dir string) ([]string, error) {
	gitDir, prefix, err := findGitDir(dir)
	if err != nil {
		return nil, err
	}
	data, err := readPath(filepath.Join(gitDir, "index"), maxIndexBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var idx index.Index
	if err == nil {
		err = index.NewDecoder(strings.NewReader(data)).Decode(&idx)
	}
	if err != nil {
		return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot read the git index of %s: %w", dir, err),
			"give --project a plain clone: split, sparse and SHA-256 indexes are not supported")
	}
	var names []string
	for _, e := range idx.Entries {
		if name, ok := strings.CutPrefix(e.Name, prefix); ok && trackable(name) {
			names = append(names, name)
		}
	}
	return slices.Compact(names), nil // a file in conflict has several entries
}

// findGitDir returns the folder with the index of the worktree that holds dir,
// and what the names beneath dir start with in that index.
func findGitDir(dir string) (gitDir, prefix string, err error) {
	for top := dir; ; top = filepath.Dir(top) {
		dotGit := filepath.Join(top, ".git")
		if info, err := os.Stat(dotGit); err == nil {
			if !info.IsDir() {
				dotGit, err = linkedGitDir(dotGit)
			}
			return dotGit, prefix, err
		}
		if top == filepath.Dir(top) {
			return "", "", fault.New(fault.BadInput, dir+" is not in a git repository",
				"--project copies tracked files only: run git init and git add there, or leave it out to use a sample")
		}
		prefix = path.Join(filepath.Base(top), prefix) + "/"
	}
}

// linkedGitDir reads the .git file of a linked worktree or a submodule.
func linkedGitDir(gitFile string) (string, error) {
	data, err := readPath(gitFile, maxGitFileBytes)
	dir, ok := strings.CutPrefix(strings.TrimSpace(data), "gitdir: ")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(gitFile), dir)
	}
	if err == nil && ok {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir, nil
		}
	}
	return "", fault.New(fault.BadInput, gitFile+" does not lead to a git repository", "run git worktree repair, or give --project another folder")
}

func readPath(name string, limit int64) (string, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return "", err
	}
	return readRegular(os.OpenFile, name, info, limit)
}
