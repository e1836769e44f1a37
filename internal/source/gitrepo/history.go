package gitrepo

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/skilltest/skilltest/internal/fault"
)

// ends returns HEAD, and its merge base with ref.
func ends(repo *filesystem.Storage, ref string) (head, base *object.Commit, err error) {
	if head, err = resolve(repo, "HEAD"); err != nil {
		return nil, nil, fault.New(fault.BadInput, "the repository has no commit to compare", "use --all")
	}
	shallow, _ := repo.Shallow() // if it cannot be read, a missing commit says as much
	other, err := resolve(repo, ref)
	if err == nil {
		base, err = mergeBase(repo, head, other, shallow)
	}
	switch {
	case base != nil:
		return head, base, nil
	case len(shallow) > 0:
		return nil, nil, fault.New(fault.BadInput, fmt.Sprintf("this clone is shallow, and does not reach back to %q", ref),
			`run git fetch --unshallow; in GitHub Actions, give actions/checkout "fetch-depth: 0"`)
	case other == nil:
		return nil, nil, fault.New(fault.BadInput, fmt.Sprintf("the repository has no branch, tag or commit %q", ref),
			"fetch it first; a remote branch is spelled like origin/main")
	}
	return nil, nil, fault.Wrap(fault.BadInput, errors.Join(fmt.Errorf("%q and HEAD have no commit in common", ref), err), "name the branch that this one started from")
}

// resolve takes a name or a hash, followed by any of git's ~N and ^N.
func resolve(repo *filesystem.Storage, ref string) (*object.Commit, error) {
	name, steps := cutAtStep(ref)
	commit, err := named(repo, name)
	for steps != "" && err == nil {
		sign, n := steps[0], 1
		if name, steps = cutAtStep(steps[1:]); name != "" {
			n, err = strconv.Atoi(name)
		}
		if sign == '^' && n > 0 && err == nil {
			commit, err = commit.Parent(n - 1)
		}
		for ; sign == '~' && n > 0 && err == nil; n-- {
			commit, err = commit.Parent(0)
		}
	}
	if err != nil {
		return nil, err
	}
	return commit, nil
}

func cutAtStep(ref string) (before, steps string) {
	if i := strings.IndexAny(ref, "~^"); i >= 0 {
		return ref[:i], ref[i:]
	}
	return ref, ""
}

func named(repo *filesystem.Storage, name string) (*object.Commit, error) {
	for _, rule := range plumbing.RefRevParseRules {
		if ref, err := storer.ResolveReference(repo, plumbing.ReferenceName(fmt.Sprintf(rule, name))); err == nil && !ref.Hash().IsZero() {
			return peel(repo, ref.Hash())
		}
	}
	const shortest = 4
	prefix, err := hex.DecodeString(name[:len(name)&^1])
	if err != nil || len(name) < shortest {
		return nil, plumbing.ErrReferenceNotFound
	}
	hashes, err := repo.HashesWithPrefix(prefix)
	for _, hash := range hashes {
		if commit, err := peel(repo, hash); err == nil && strings.HasPrefix(hash.String(), strings.ToLower(name)) {
			return commit, nil
		}
	}
	return nil, cmp.Or(err, plumbing.ErrReferenceNotFound)
}

func peel(repo *filesystem.Storage, hash plumbing.Hash) (*object.Commit, error) {
	if tag, err := object.GetTag(repo, hash); err == nil {
		return tag.Commit()
	}
	return object.GetCommit(repo, hash)
}

// mergeBase returns nil if there is none. go-git's own search fails at the edge
// of a shallow clone, even when the answer lies within it.
func mergeBase(repo *filesystem.Storage, head, other *object.Commit, shallow []plumbing.Hash) (base *object.Commit, _ error) {
	if len(shallow) == 0 {
		bases, err := head.MergeBase(other)
		if len(bases) == 0 {
			return nil, err
		}
		return bases[0], nil
	}
	var absent []plumbing.Hash
	for _, hash := range shallow {
		if edge, err := object.GetCommit(repo, hash); err == nil {
			absent = append(absent, slices.DeleteFunc(slices.Clone(edge.ParentHashes), func(h plumbing.Hash) bool {
				return repo.HasEncodedObject(h) == nil
			})...)
		}
	}
	theirs := map[plumbing.Hash]bool{}
	err := object.NewCommitPreorderIter(other, nil, absent).ForEach(func(c *object.Commit) error {
		theirs[c.Hash] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = object.NewCommitIterCTime(head, nil, absent).ForEach(func(c *object.Commit) error {
		if !theirs[c.Hash] {
			return nil
		}
		base = c
		return storer.ErrStop
	})
	return base, err
}

// committed gives both names of a file that has moved.
func committed(ctx context.Context, base, head *object.Commit) (names []string, _ error) {
	from, err := base.Tree()
	if err != nil {
		return nil, err
	}
	to, err := head.Tree()
	if err != nil {
		return nil, err
	}
	changes, err := object.DiffTreeContext(ctx, from, to)
	for _, c := range changes {
		names = append(names, c.From.Name, c.To.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), err
}
