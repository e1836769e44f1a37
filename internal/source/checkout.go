package source

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/fetch"
	"github.com/skilltest/skilltest/internal/source/staging"
	"github.com/skilltest/skilltest/skill"
)

// A checkout is the staged files of a commit or an archive.
type checkout struct {
	area     *staging.Area
	origin   skill.Origin
	from     Provenance
	referrer fetch.Referrer
	remotes  *remotes

	mu      sync.Mutex // for what follows, as several entries may share a repository
	tree    *staging.Tree
	modules []submodule // that have not been tried
}

func (r *remotes) newCheckout(name string, origin skill.Origin) (*checkout, error) {
	area, err := staging.New()
	if err != nil {
		return nil, err
	}
	tree, err := area.Tree(name)
	if err != nil {
		area.Remove()
		return nil, err
	}
	return &checkout{area: area, tree: tree, origin: origin, remotes: r}, nil
}

func (c *checkout) remove() {
	if c != nil {
		c.tree.Close()
		c.area.Remove()
	}
}

// checkOut fetches a repository, and also returns the path that the address
// means within it. The referrer is nil for the user's own address.
func (r *remotes) checkOut(ctx context.Context, addr fetch.Address, referrer *fetch.Referrer) (_ *checkout, path string, _ error) {
	next := fetch.Typed(addr)
	if referrer != nil {
		if err := r.admit(addr); err != nil {
			return nil, "", err
		}
		next = referrer.Next(addr)
	}
	c, err := r.newCheckout(addr.Repo().Name, skill.Remote)
	if err != nil {
		return nil, "", err
	}
	got, err := r.into(ctx, c.tree, "", c.area.Dir, addr, referrer)
	if err != nil {
		c.remove()
		return nil, "", err
	}
	c.from = Provenance{Source: addr.String(), Repo: got.Repo, Commit: got.Commit}
	if got.Ref != "" {
		c.from.Source += "#" + got.Ref
	}
	c.referrer, c.modules = next, submodulesAt(c.tree.Dir, ".", got.Gitlinks, next)
	return c, got.Path, nil
}

// fill fetches the wanted submodules into their folders, and reports whether
// there were any. One that cannot be had stays a gap, which says why.
func (c *checkout) fill(ctx context.Context, wanted func(path string) bool) (tried bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var left []submodule
	for queue := c.modules; len(queue) > 0; queue = queue[1:] {
		m := queue[0]
		if !wanted(m.path) {
			left = append(left, m)
			continue
		}
		tried = true
		c.tree.Fill(m.path, func() error {
			inner, err := c.fetchSubmodule(ctx, m)
			if err != nil {
				return fmt.Errorf("a git submodule that was not fetched: %w", fault.From(err).Cause)
			}
			queue = append(queue, inner...)
			return nil
		})
	}
	c.modules = left
	return tried
}

// fillWithin fetches the submodules that are part of these skills and plugins.
func (c *checkout) fillWithin(ctx context.Context, subjects []Subject) (tried bool) {
	return c.fill(ctx, func(path string) bool {
		return slices.ContainsFunc(subjects, func(s Subject) bool { return !s.IsListing() && within(path, s.Rel) })
	})
}

func (c *checkout) fetchSubmodule(ctx context.Context, m submodule) (inner []submodule, _ error) {
	addr, err := m.address()
	if err != nil {
		return nil, err
	}
	if m.depth >= maxNesting {
		return nil, errTooDeep
	}
	if err := c.remotes.admit(addr); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(c.area.Dir, "submodule")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	got, err := c.remotes.into(ctx, c.tree, m.path, scratch, addr, &m.referrer)
	inner = submodulesAt(c.tree.Dir, m.path, got.Gitlinks, m.referrer.Next(addr))
	for i := range inner {
		inner[i].depth = m.depth + 1
	}
	return inner, err
}

// subjects returns what is held and what is listed at and below the folder top.
// With entries, that folder is their plugin.
func (c *checkout) subjects(top string, entries []skill.Entry) ([]Subject, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, err := skill.SearchWithin(c.tree.Dir, top, entries)
	if err != nil {
		return nil, err
	}
	modules := slices.DeleteFunc(slices.Clone(c.modules), func(m submodule) bool { return !within(m.path, top) })
	var vacant []submodule
	if c.origin == skill.Archive {
		vacant = uninitialised(c.tree.Dir, found.Repositories, c.referrer)
	}
	for i, loc := range found.Locations {
		found.Locations[i].Absent = append(c.tree.Gaps(loc.Rel), absentFrom(loc.Rel, vacant)...)
	}
	like := Subject{Origin: c.origin, From: c.from, staged: c.tree.Dir}
	return c.remotes.subjectsOf(found, append(modules, vacant...), c.referrer, like), nil
}
