package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/ledger"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/skill"
)

// find returns the places in a scope of the skills with this name or folder,
// or of all. The name is only ever compared, and never becomes part of a path.
func (s Scope) find(name string) (found []place) {
	folders, _ := s.folders() // what lies behind a link out of the project is not the project's
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder.dir)
		for _, e := range entries {
			p := folder.join(e.Name())
			if name == "" || e.Name() == name || isCalled(p.dir, name) {
				found = append(found, p)
			}
		}
	}
	return found
}

func isCalled(dir, name string) bool {
	found, _ := skill.Discover(dir)
	return len(found) > 0 && found[0].Rel == "." && found[0].Name == name
}

// An upstream is one skill of a source, and where it is installed.
type upstream struct {
	name, arg, pick string
	untrusted       bool
	global          bool
	places          []place
}

// upstreamOf returns where a recorded skill came from, if that is known.
func upstreamOf(record *ledger.Record) (_ upstream, ok bool) {
	if record == nil {
		return upstream{}, false
	}
	r := record.Report
	u := upstream{name: r.Skill, arg: r.Source, untrusted: !r.Trusted}
	switch {
	case r.Source != "" && r.Path != "":
		u.pick = "./" + r.Path
	case r.Source != "":
		u.pick = r.Skill
	case r.Install != nil:
		u.arg, u.pick = r.Install.From, "."
	}
	return u, u.arg != ""
}

// Update gets each skill of this name, or every skill, from its recorded source
// again, and takes what has changed through the gate. Nothing that the user
// accepted before counts now. It returns how many skills it found.
func (in *Installer) Update(ctx context.Context, name string) (int, error) {
	upstreams := in.upstreams(name)
	if len(upstreams) == 0 && name != "" {
		return 0, fault.New(fault.SkillNotFound, fmt.Sprintf("no installed skill %q has a recorded source", name),
			"see skilltest installed; a skill that skilltest add installed can be updated")
	}
	for _, u := range upstreams {
		in.Scope.Global = u.global
		if err := in.update(ctx, u); err != nil && ctx.Err() == nil {
			in.User.Done(source.At(skill.Location{Name: u.name, Rel: u.name, Dir: u.places[0].dir}, skill.Local, skill.Limits{}), nil, err)
		}
		if ctx.Err() != nil {
			return 0, errInterrupted
		}
	}
	return len(upstreams), nil
}

func (in *Installer) upstreams(name string) (all []upstream) {
	seen := map[string]bool{}
	for _, global := range slices.Compact([]bool{in.Scope.Global, true}) {
		scope := in.Scope
		scope.Global = global
		for _, p := range scope.find(name) {
			if seen[p.dir] {
				continue
			}
			seen[p.dir] = true
			record, err := in.ledger.Get(p.dir)
			if err != nil {
				in.User.Done(source.At(skill.Location{Rel: filepath.Base(p.dir), Dir: p.dir}, skill.Local, skill.Limits{}), nil, err)
			}
			u, ok := upstreamOf(record)
			if !ok {
				continue
			}
			i := slices.IndexFunc(all, func(v upstream) bool { return v.arg == u.arg && v.pick == u.pick })
			if u.global = global; i < 0 {
				i, all = len(all), append(all, u)
			}
			all[i].places = append(all[i].places, p)
			all[i].untrusted = all[i].untrusted || u.untrusted
		}
	}
	return all
}

func (in *Installer) update(ctx context.Context, u upstream) error {
	// A local path wins over a repository, so a folder in a stranger's clone
	// could otherwise stand in for the recorded owner/repo.
	if !filepath.IsAbs(u.arg) && exists(u.arg) {
		return fault.New(fault.BadInput, "a local path has the name of the source "+u.arg, "update from another folder")
	}
	src, err := in.Open(ctx, u.arg, u.pick)
	if err != nil {
		return err
	}
	defer src.Close()
	s := src.Picked[0]
	if u.untrusted && s.Origin == skill.Local {
		s.Origin = skill.Remote // it was added with --untrusted
	}
	s.Rel = cmp.Or(s.From.Path, filepath.Base(u.places[0].dir))
	in.take(ctx, src, &job{subject: s, places: u.places, updating: true})
	return nil
}
