package world

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/gitrepo"
)

const maxIndexBytes = 128 << 20

// trackedNames lists what git tracks beneath dir, relative to it.
//
// It decodes the index without opening the repository, so no setting has any
// effect, and an extension that go-git refuses is no obstacle.
func trackedNames(dir string) ([]string, error) {
	repo, prefix, err := gitrepo.Find(dir)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return nil, fault.New(fault.BadInput, dir+" is not in a git repository",
			"--project copies tracked files only: run git init and git add there, or leave it out to use a sample")
	} else if err != nil {
		return nil, fault.Wrap(fault.BadInput, err, "run git worktree repair, or give --project another folder")
	}
	data, err := readPath(filepath.Join(repo.GitDir, "index"), maxIndexBytes)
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

func readPath(name string, limit int64) (string, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return "", err
	}
	return readRegular(os.OpenFile, name, info, limit)
}
