package gitrepo

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// A clone is a repository on disk, as far as it tells where its files came from.
type clone struct {
	Location
	storage  *filesystem.Storage
	settings settings // the user's, then its own
	user     identity
	log      []logEntry // of HEAD
}

// An upstream is where a clone gets commits from. Its name is "" if it is no configured remote.
type upstream struct{ name, address string }

// upstreams returns origin, upstream and the remote of the current branch, or
// else every remote. With none configured, it is what was cloned or last fetched.
func (c *clone) upstreams() []upstream {
	names := []string{"origin", "upstream"}
	if head, err := c.storage.Reference(plumbing.HEAD); err == nil {
		for _, e := range c.settings.named("branch", "remote") {
			if e.subsection == head.Target().Short() {
				names = append(names, e.value)
			}
		}
	}
	var main, others []upstream
	for _, e := range c.settings.named("remote", "url") {
		if u := (upstream{e.subsection, c.settings.expand(e.value)}); slices.Contains(names, u.name) {
			main = append(main, u)
		} else {
			others = append(others, u)
		}
	}
	switch {
	case main != nil:
		return main
	case others != nil:
		return others
	}
	for _, e := range c.log {
		if address, ok := strings.CutPrefix(e.message, "clone: from "); ok {
			return []upstream{{address: c.settings.expand(address)}}
		}
	}
	if fetched, _, _ := strings.Cut(regular(filepath.Join(c.GitDir, "FETCH_HEAD")), "\n"); fetched != "" {
		return []upstream{{address: fetched[strings.LastIndexAny(fetched, " \t")+1:]}}
	}
	return nil
}

// openStorage returns a storage that keeps no file open, and so needs no closing.
func openStorage(loc Location) *filesystem.Storage {
	const cached = 2 * cache.MiByte
	return filesystem.NewStorage(loc.Filesystem(), cache.NewObjectLRU(cached))
}

// startedHere reports whether the user made the repository's first commit on this machine.
func (c *clone) startedHere() bool {
	return len(c.log) > 0 && strings.HasPrefix(c.log[0].message, "commit (initial)") && c.user.hasEmail(c.log[0].email)
}

// isAt reports whether HEAD is that commit.
func (c *clone) isAt(revision string) bool {
	head, err := resolve(c.storage, "HEAD")
	return err == nil && head.Hash.String() == revision
}

// searchedCommits bounds a search of the history or the reflog, from the newest.
const searchedCommits = 500

// namesUser reports whether a recent commit has the user's e-mail address. Anyone can write that.
func (c *clone) namesUser() bool {
	head, err := resolve(c.storage, "HEAD")
	if err != nil {
		return false
	}
	commits := object.NewCommitIterBSF(head, nil, nil)
	for range searchedCommits {
		commit, err := commits.Next()
		if err != nil {
			return false
		}
		if c.user.hasEmail(commit.Author.Email) {
			return true
		}
	}
	return false
}

// committedHere reports whether the user has committed a change to the folder on this machine.
func (c *clone) committedHere(folder string) bool {
	return slices.ContainsFunc(c.log[max(len(c.log)-searchedCommits, 0):], func(e logEntry) bool {
		if !e.isCommit() || !c.user.hasEmail(e.email) {
			return false
		}
		before, err1 := c.treeOf(e.from, folder)
		after, err2 := c.treeOf(e.to, folder)
		return err1 == nil && err2 == nil && before != after && !after.IsZero()
	})
}

// treeOf returns the hash of a folder in a commit, which is zero if it is not there.
func (c *clone) treeOf(hash plumbing.Hash, folder string) (plumbing.Hash, error) {
	commit, err := object.GetCommit(c.storage, hash)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	hash = commit.TreeHash
	for _, name := range elements(folder) {
		tree, err := object.GetTree(c.storage, hash)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		i := slices.IndexFunc(tree.Entries, func(e object.TreeEntry) bool { return mayBeSameName(e.Name, name) })
		if i < 0 {
			return plumbing.ZeroHash, nil
		}
		hash = tree.Entries[i].Hash
	}
	return hash, nil
}

// mayBeSameName allows for file systems that fold case or normalise Unicode.
func mayBeSameName(a, b string) bool {
	isWide := func(r rune) bool { return r > unicode.MaxASCII }
	return strings.EqualFold(a, b) || strings.ContainsFunc(a, isWide) && strings.ContainsFunc(b, isWide)
}

// tracks reports whether HEAD or the index has anything in the folder. Where it cannot tell, they have.
func (c *clone) tracks(folder string) bool {
	if head, err := resolve(c.storage, "HEAD"); err == nil {
		if hash, err := c.treeOf(head.Hash, folder); err != nil || !hash.IsZero() {
			return true
		}
	} else if !errors.Is(err, plumbing.ErrReferenceNotFound) {
		return true
	}
	index, err := c.storage.Index()
	if err != nil {
		return true
	}
	want := elements(folder)
	for _, e := range index.Entries {
		if have := elements(e.Name); len(have) >= len(want) && slices.EqualFunc(have[:len(want)], want, mayBeSameName) {
			return true
		}
	}
	return false
}
