package fetch

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/staging"
)

// openLocal reads the repository of a file URL in place. Serving it with git
// would put its configuration to use.
func (f *fetcher) openLocal() (*filesystem.Storage, target, error) {
	dir := f.addr.url.Path
	if filepath.VolumeName(dir[1:]) != "" {
		dir = dir[1:]
	}
	files, ok := gitFolder(filepath.FromSlash(dir))
	if !ok {
		return nil, target{}, f.fail(fault.RepoNotFound, "there is no git repository there", "check the path; give a plain folder without file://")
	}
	store := openStore(files)
	all, err := store.IterReferences()
	if err != nil {
		return nil, target{}, f.damaged(err)
	}
	refs := map[string]plumbing.Hash{}
	err = all.ForEach(func(ref *plumbing.Reference) error {
		if ref.Type() == plumbing.HashReference {
			refs[ref.Name().String()] = ref.Hash()
		} else if to, err := storer.ResolveReference(store, ref.Name()); err == nil {
			refs[ref.Name().String()] = to.Hash()
		}
		return nil
	})
	if err != nil {
		return nil, target{}, f.damaged(err)
	}
	want, err := f.choose(refs)
	return store, want, err
}

func openStore(files billy.Filesystem) *filesystem.Storage {
	return filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(32*cache.MiByte), filesystem.Options{
		KeepDescriptors:      true,
		LargeObjectThreshold: staging.MaxFile, // what will not be written is not loaded either
	})
}

// gitFolder finds git's data for a checkout, a linked worktree or a bare repository.
func gitFolder(dir string) (billy.Filesystem, bool) {
	for _, at := range []string{filepath.Join(dir, ".git"), pointer(dir, ".git", "gitdir: "), dir, dir + ".git"} {
		if head, err := os.Stat(filepath.Join(at, "HEAD")); at == "" || err != nil || !head.Mode().IsRegular() {
			continue
		}
		if common := pointer(at, "commondir", ""); common != "" {
			return dotgit.NewRepositoryFilesystem(osfs.New(at), osfs.New(common)), true
		}
		return osfs.New(at), true
	}
	return nil, false
}

// pointer returns the folder that a file in dir names after a prefix, or "".
func pointer(dir, name, prefix string) string {
	file := filepath.Join(dir, name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	text, err := os.ReadFile(file)
	to, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	switch {
	case err != nil || !ok:
		return ""
	case filepath.IsAbs(to):
		return to
	}
	return filepath.Join(dir, to)
}
