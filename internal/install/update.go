package install

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/install/inventory"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/skill"
)

// An upstream is one skill of a source, and where it is installed.
type upstream struct {
	name, arg, pick string
	untrusted       bool
	global          bool
	dirs            []skillDir
}

// upstreamOf returns where an installed skill came from.
func upstreamOf(r *report.Report) upstream {
	if r.Source == "" {
		return upstream{name: r.Skill, arg: r.Install.From, pick: ".", untrusted: !r.Trusted}
	}
	return upstream{name: r.Skill, arg: r.Source, pick: "./" + r.Path, untrusted: !r.Trusted}
}

// Update gets each skill of this name, or every skill, from its recorded source
// again, and takes what has changed through the gate. Nothing that the user
// accepted before counts now. It returns how many skills it found.
func (in *Installer) Update(ctx context.Context, name string) (int, error) {
	upstreams, err := in.upstreams(name)
	if err != nil {
		return 0, err
	}
	if len(upstreams) == 0 && name != "" {
		return 0, fault.New(fault.SkillNotFound, fmt.Sprintf("no installed skill %q has a recorded source", name),
			"see skilltest installed; a skill that skilltest add installed can be updated")
	}
	for _, u := range upstreams {
		in.Scope.Global = u.global
		if err := in.update(ctx, u); err != nil && ctx.Err() == nil {
			in.User.Done(source.At(skill.Location{Name: u.name, Rel: u.name, Dir: u.dirs[0].dir}, skill.Local, skill.Limits{}), nil, err)
		}
		if ctx.Err() != nil {
			return 0, fault.ErrInterrupted
		}
	}
	return len(upstreams), nil
}

func (in *Installer) upstreams(name string) (all []upstream, _ error) {
	seen := map[string]bool{}
	for _, global := range slices.Compact([]bool{in.Scope.Global, true}) {
		scope := in.Scope
		scope.Global = global
		places, err := scope.find(inventory.Find, name)
		if err != nil {
			return nil, err
		}
		for _, p := range places {
			if seen[p.dir] {
				continue
			}
			seen[p.dir] = true
			record, err := in.ledger.Get(p.dir)
			if err != nil {
				in.User.Done(source.At(skill.Location{Rel: filepath.Base(p.dir), Dir: p.dir}, skill.Local, skill.Limits{}), nil, err)
			}
			if record = record.Installed(); record == nil {
				continue
			}
			u := upstreamOf(record.Report)
			i := slices.IndexFunc(all, func(v upstream) bool { return v.arg == u.arg && v.pick == u.pick })
			if u.global = global; i < 0 {
				i, all = len(all), append(all, u)
			}
			all[i].dirs = append(all[i].dirs, p)
			all[i].untrusted = all[i].untrusted || u.untrusted
		}
	}
	return all, nil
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
	s.Rel = cmp.Or(s.From.Path, filepath.Base(u.dirs[0].dir))
	in.process(ctx, src, &job{subject: s, dirs: u.dirs, updating: true})
	return nil
}
