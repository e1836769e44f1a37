package source

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/fetch"
	"github.com/skilltest/skilltest/skill"
)

var errTooDeep = fault.New(fault.SourceTooLarge, fmt.Sprintf("it is more than %d repositories away from the source", maxNesting), "give its address yourself")

// subjectsOf returns the skills and plugins that a search found, and then its
// listings. All take their origin and provenance from like.
func (r *remotes) subjectsOf(found skill.Found, modules []submodule, referrer fetch.Referrer, like Subject) (subjects []Subject) {
	like.limits, like.Peers = r.options.Limits, peersOf(found.Locations)
	entries := map[string][]skill.Entry{}
	for _, e := range found.Held {
		entries[e.Folder] = append(entries[e.Folder], e)
	}
	for _, loc := range found.Locations {
		s := like
		s.Location, s.entries = loc, entries[loc.Rel]
		if s.staged != "" {
			s.From.Path = loc.Rel
		}
		subjects = append(subjects, s)
	}
	for _, l := range listingsOf(found, modules, referrer) {
		s := like
		l.remotes = r
		s.Location, s.listing = skill.Location{Kind: skill.KindPlugin, Name: l.name, Rel: l.rel}, l
		subjects = append(subjects, s)
	}
	return subjects
}

// Fetch gets what a picked listing stands for, as a source of its own with all
// picked: skills, plugins, and listings that no earlier one has covered. Call it
// once, and close that source before the one that has the listing.
func (s Subject) Fetch(ctx context.Context) (*Source, error) {
	l := s.listing
	if l.problem != nil {
		return nil, l.fail(l.problem)
	}
	c, err := l.remotes.acquire(ctx, l)
	if err != nil {
		return nil, l.fail(err)
	}
	part := &Source{remotes: l.remotes, release: func() { l.remotes.release(l) }}
	if part.top, part.All, err = c.listed(ctx, l); err != nil {
		part.Close()
		return nil, l.fail(err)
	}
	for i := range part.All {
		inner := &part.All[i]
		inner.ListedAt = path.Join(s.Place(), relativeTo(part.top, inner.Rel))
		if next := inner.listing; next != nil {
			if next.depth = l.depth + 1; next.depth >= maxNesting && next.problem == nil && l.remotes.isNew(*inner) {
				next.problem = errTooDeep
			}
		}
	}
	part.Picked = keep(part.All, l.remotes.isNew)
	l.remotes.reserve(part.Picked)
	return part, nil
}

// relativeTo returns the path of name from a folder that holds it.
func relativeTo(folder, name string) string {
	if folder == "." {
		return name
	}
	return path.Join(".", strings.TrimPrefix(name, folder))
}

// listed returns the folder that a listing means in its repository, and the subjects there.
func (c *checkout) listed(ctx context.Context, l *listing) (top string, subjects []Subject, err error) {
	if l.as == fault.Submodule {
		if subjects, err = c.subjects(".", nil); err == nil && c.fillWithin(ctx, subjects) {
			subjects, err = c.subjects(".", nil)
		}
		return ".", subjects, err
	}
	c.fill(ctx, func(module string) bool { return within(l.path, module) })
	top, isDir := resolve(c.tree.Dir, l.path)
	if isDir {
		c.fill(ctx, func(module string) bool { return within(module, top) })
		subjects, err = c.subjects(top, l.entries)
	}
	if err == nil && !slices.ContainsFunc(subjects, func(s Subject) bool { return s.Rel == top && !s.IsListing() }) {
		err = fault.New(fault.SkillNotFound, fmt.Sprintf("%s has no files in a folder %s", c.from.Source, printable(l.path)), "")
	}
	return top, subjects, err
}

// follow replaces the one picked subject, while it is a listing, by the one that it means.
func (s *Source) follow(ctx context.Context, o Options) error {
	for listed := s.Picked[0]; listed.IsListing(); listed = s.Picked[0] {
		s.remotes.reserve(s.Picked)
		part, err := listed.Fetch(ctx)
		if err != nil {
			e := fault.From(err)
			return fault.Wrap(e.Code, fmt.Errorf("%s %s: %w", listed.listing.as, printable(listed.Place()), e.Cause), e.Hint)
		}
		s.All = part.All // its files stay until s is closed
		subjects := slices.Clone(part.All)
		if rest, below := strings.CutPrefix(path.Clean(filepath.ToSlash(o.Skill)), listed.Rel+"/"); below {
			o.Skill = "./" + path.Join(part.top, rest)
		} else {
			o.Skill = ""
		}
		if o.Skill == "" && listed.listing.as == fault.Entry { // an agent installs the plugin, whatever else that lists
			subjects = keep(subjects, func(s Subject) bool { return !s.IsListing() })
			for i := range subjects {
				subjects[i].entries = nil
			}
		}
		if err := s.choose(subjects, part.top, listed.listing.label(), o); err != nil {
			if e := fault.From(err); e.Code == fault.SkillAmbiguous {
				return fault.Wrap(e.Code, e.Cause, "pick one with --skill PATH:"+list(subjects))
			}
			return err
		}
	}
	return nil
}

// label returns an argument that names the listing's repository.
func (l *listing) label() string {
	return strings.TrimSuffix(l.addr.String()+"#"+l.addr.Ref, "#")
}
