package source

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/skill"
)

// maxListed bounds the subjects that an error lists.
const maxListed = 12

// named returns the subjects that --skill means. A name and a path rank alike,
// so that a skill cannot stand in for another by taking its path as a name;
// a folder's name and other capitals count only if nothing else does.
func named(subjects []Subject, want, arg string) ([]Subject, error) {
	dir := filepath.Clean(want)
	if skill.IsMain(filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	abs, _ := filepath.Abs(dir)
	for _, matches := range []func(Subject) bool{
		func(s Subject) bool { return s.Name == want || s.listedAs(want) || s.Rel == filepath.ToSlash(dir) },
		func(s Subject) bool { return s.Dir == abs },
		func(s Subject) bool {
			return strings.EqualFold(s.Name, want) || strings.EqualFold(path.Base(s.Rel), want)
		},
		func(s Subject) bool { return s.IsListing() && within(filepath.ToSlash(dir), s.Rel) },
	} {
		if found := keep(subjects, matches); len(found) > 0 {
			return found, nil
		}
	}
	var names []string
	for _, s := range subjects {
		if strings.Contains(want, "/") {
			names = append(names, s.Rel)
		} else {
			names = append(names, s.Name)
		}
	}
	hint := "pick one of these with --skill:" + list(subjects)
	if near := nearest(want, names); len(near) > 0 {
		hint = didYouMean(near)
	}
	return nil, fault.New(fault.SkillNotFound, fmt.Sprintf("no skill %q in %s", want, arg), hint)
}

// listedAs reports whether a marketplace of the source has this name for the subject's folder.
func (s Subject) listedAs(name string) bool {
	return slices.ContainsFunc(s.entries, func(e skill.Entry) bool { return e.Name == name })
}

// pickAmongListed is [pick] for a source that may have marketplaces and
// submodules. One subject never stands for the others that these list.
func pickAmongListed(subjects []Subject, top, arg string, o Options) ([]Subject, error) {
	held := keep(subjects, func(s Subject) bool { return !s.IsListing() })
	if len(subjects) == 1 {
		return subjects, nil
	}
	if len(held) > 0 {
		picked, err := pick(held, top, arg, o)
		if err != nil && len(held) == len(subjects) || err == nil && covers(picked[0], subjects, top, o) {
			return picked, err
		}
	}
	if o.Skill == "" && !o.PreferSkill {
		held = outermost(held)
	}
	choices := slices.Concat(held, keep(subjects, Subject.IsListing))
	if o.Skill != "" {
		return nil, fault.New(fault.SkillAmbiguous, fmt.Sprintf("%s holds or lists %d called %q", arg, len(choices), o.Skill),
			"pick one with --skill ./PATH, or take them all with --all:"+list(choices))
	}
	return nil, fault.New(fault.SkillAmbiguous, fmt.Sprintf("%s holds or lists %d skills, plugins or submodules", arg, len(choices)),
		"pick one with --skill NAME, or take them all with --all:"+list(choices))
}

// covers reports whether judging one subject leaves nothing out that the source
// lists. A marketplace further down in that subject is only one of its files.
func covers(picked Subject, subjects []Subject, top string, o Options) bool {
	if o.Skill != "" { // a skill must not stand in for the entry of its name, unless it is part of it
		entries := keep(subjects, func(s Subject) bool { return s.listedAs(o.Skill) })
		return !slices.ContainsFunc(subjects, Subject.IsListing) &&
			(len(entries) == 0 || o.PreferSkill || slices.ContainsFunc(entries, func(s Subject) bool { return within(picked.Rel, s.Rel) }))
	}
	counts := func(root string) bool { return root == "" || root == picked.Rel || !within(root, picked.Rel) }
	names, beside := map[string]bool{}, false
	for _, s := range subjects {
		if s.IsListing() && counts(s.listing.root) {
			return false
		}
		for _, e := range s.entries {
			if counts(e.Root) && within(e.Root, top) {
				names[e.Name], beside = true, beside || !within(picked.Rel, s.Rel)
			}
		}
	}
	// Repositories keep a copy of their one plugin for each agent, and pick has compared those.
	return !beside || len(names) == 1 && (o.PreferSkill || picked.Rel != top)
}

// pick returns the one subject that is meant, or an error that lists them.
func pick(subjects []Subject, top, arg string, o Options) ([]Subject, error) {
	want := o.Skill
	atTop := keep(subjects, func(s Subject) bool { return s.Kind == skill.KindPlugin && s.Rel == top })
	if want == "" && !o.PreferSkill && len(atTop) > 0 {
		return atTop[:1], nil
	}
	// Any other plugin is meant only if it is asked for, or there is nothing else.
	candidates := keep(subjects, func(s Subject) bool { return s.Kind == skill.KindSkill })
	if len(candidates) == 0 {
		candidates = subjects
	}
	if want == "" && !o.PreferSkill && len(candidates) < len(subjects) && candidates[0].Rel != top {
		candidates = outermost(subjects)
	}
	if want == "" && candidates[0].Rel == top || identical(candidates) {
		return candidates[:1], nil
	}
	kinds := string(candidates[0].Kind) + "s"
	if slices.ContainsFunc(candidates, func(s Subject) bool { return s.Kind != candidates[0].Kind }) {
		kinds = "skills and plugins"
	}
	cause := fmt.Sprintf("%s holds %d %s", arg, len(candidates), kinds)
	hint := "pick one with --skill NAME, or take them all with --all:"
	if want != "" {
		cause += fmt.Sprintf(" called %q, and they differ", want)
	}
	if want != "" || sameName(candidates) {
		hint = "pick one with --skill ./PATH, or take them all with --all:"
	}
	return nil, fault.New(fault.SkillAmbiguous, cause, hint+list(candidates))
}

// outermost returns the subjects that lie in no plugin among them.
func outermost(subjects []Subject) []Subject {
	plugins := map[string]bool{}
	for _, s := range subjects {
		plugins[s.Rel] = plugins[s.Rel] || s.Kind == skill.KindPlugin
	}
	return keep(subjects, func(s Subject) bool {
		for dir := s.Rel; dir != "."; {
			if dir = path.Dir(dir); plugins[dir] {
				return false
			}
		}
		return s.Kind == skill.KindPlugin || !plugins[s.Rel]
	})
}

func sameName(subjects []Subject) bool {
	return !slices.ContainsFunc(subjects, func(s Subject) bool { return s.Name != subjects[0].Name })
}

// identical reports whether the subjects are copies of one, as repositories
// keep for each agent. What could not be read whole is a copy of nothing.
func identical(subjects []Subject) bool {
	if len(subjects) == 1 {
		return true
	}
	if !sameName(subjects) {
		return false
	}
	first := ""
	for _, s := range subjects {
		snapshot, err := s.Load()
		if err != nil || slices.ContainsFunc(snapshot.Unread(), func(u skill.Unread) bool { return u.Blocking }) {
			return false
		}
		if first != "" && snapshot.Digest() != first {
			return false
		}
		first = snapshot.Digest()
	}
	return true
}

func keep(subjects []Subject, matches func(Subject) bool) []Subject {
	return slices.DeleteFunc(slices.Clone(subjects), func(s Subject) bool { return !matches(s) })
}

// list returns a line for each of the first subjects, each after a line break.
func list(subjects []Subject) string {
	shown := subjects[:min(len(subjects), maxListed)]
	width := 0
	for _, s := range shown {
		width = max(width, min(len(s.Name), 32))
	}
	var b strings.Builder
	for _, s := range shown {
		fmt.Fprintf(&b, "\n  %-*s  %s", width, printable(s.Name), printable(s.Place()))
	}
	if more := len(subjects) - len(shown); more > 0 {
		fmt.Fprintf(&b, "\n  and %d more", more)
	}
	return b.String()
}
