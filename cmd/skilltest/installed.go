package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/install/inventory"
	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/plaintext"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

type installedFlags struct {
	judgeFlags
	roots   cli.StringSlice
	failOn  string
	approve bool
}

func (p *program) installedCommand() *cli.Command {
	var f installedFlags
	return &cli.Command{
		Name:      "installed",
		Usage:     "assess the skills that your agents have, and flag any that changed",
		UsageText: "skilltest installed [name] [flags]",
		Flags: append(flagsNamed(f.flags(), append(readingFlags(), "jobs", "view")...),
			&cli.StringSliceFlag{Name: "root", Category: aboutSkills, Destination: &f.roots,
				Usage: "search `DIR`, a home, a project or a folder of skills, in place of your own"},
			text(&f.failOn, aboutJudging, "fail-on", "fail from `LEVEL` up: warning, unsafe or critical"),
			toggle(&f.approve, aboutJudging, "approve", "record the present state of all but CRITICAL skills"),
		),
		Action: func(c *cli.Context) error {
			if err := f.checkInstalled(c); err != nil {
				return err
			}
			o := inventory.Options{Roots: f.roots.Value(), Limits: f.source.Limits}
			if err := p.noteDeleted(o, c.Args().First(), f.approve); err != nil {
				return err
			}
			find := func() ([]inventory.Skill, error) { return inventory.Find(o) }
			if c.Args().Present() {
				find = func() ([]inventory.Skill, error) { return o.Named(c.Args().First()) }
			}
			skills, err := find()
			if err != nil {
				return err
			}
			return p.checkInstalled(c.Context, &f, skills, c.Args().Present())
		},
	}
}

// noteDeleted warns of the recorded skills that are gone, or as a part of
// approving the present state forgets them.
func (p *program) noteDeleted(o inventory.Options, name string, forget bool) error {
	deleted, err := inventory.Deleted(o)
	for _, s := range deleted {
		switch {
		case name != "" && !s.Is(name):
		case forget:
			err = errors.Join(err, s.Forget())
		default:
			p.term.Warn(fmt.Sprintf("%s was approved, and is gone from %s; --approve forgets it", s.Name, s.Path))
		}
	}
	return err
}

// readingFlags name the flags that bear on any assessment, wherever the skill is.
func readingFlags() []string {
	return []string{
		"format", "json", "output", "verbose", "config", "depth", "strict", "yes", "ci", "advisories", "offline",
		"max-file-bytes", "max-aux-files", "max-total-files",
	}
}

func flagsNamed(flags []cli.Flag, names ...string) []cli.Flag {
	return slices.DeleteFunc(flags, func(f cli.Flag) bool { return !slices.Contains(names, f.Names()[0]) })
}

func (f *installedFlags) checkInstalled(c *cli.Context) error {
	if err := atMost(c, 1); err != nil {
		return err
	}
	if err := f.check(c); err != nil {
		return err
	}
	if f.approve && f.depth == string(report.Quick) {
		return misuse(c, "--approve needs the whole skill read, and the depth is quick")
	}
	if f.failOn = strings.ToLower(f.failOn); c.IsSet("fail-on") {
		if err := oneOf("level", f.failOn, "warning", "unsafe", "critical"); err != nil {
			return err
		}
	}
	return nil
}

// checkInstalled reports on the skills, in full if they were asked for by name.
func (p *program) checkInstalled(ctx context.Context, f *installedFlags, skills []inventory.Skill, byName bool) error {
	scanner, err := f.scanner()
	if err != nil {
		return err
	}
	out, err := f.output.open(p.term, false)
	if err != nil {
		return err
	}
	out.exitFor = f.exitFor

	type key struct {
		kind skill.Kind
		dir  string
	}
	var subjects []source.Subject
	found := map[key]inventory.Skill{}
	for _, s := range skills {
		subjects, found[key{s.Kind, s.Dir}] = append(subjects, s.Subject), s
	}
	checker := inventory.Checker{Scan: scanner.Scan, Approve: f.approve}
	check := func(ctx context.Context, s source.Subject) (*report.Report, error) {
		return checker.Check(ctx, found[key{s.Kind, s.Dir}])
	}
	var all plaintext.Inventory
	for a := range pipeline.Each(ctx, subjects, cmp.Or(f.jobs, runtime.GOMAXPROCS(0)), check) {
		if ctx.Err() != nil {
			break
		}
		if a.Err != nil {
			all.Failed++
			p.exit = max(p.exit, exitForError(a.Err))
			out.failure(a.Subject, a.Err)
			continue
		}
		if damaged := found[key{a.Kind, a.Dir}].Damaged; damaged != nil && !f.approve {
			p.exit = max(p.exit, exitForError(damaged)) // whether it has changed cannot be told
			p.term.error(fmt.Errorf("%s: %w", a.Dir, damaged))
			if out.doc != nil {
				out.doc.AddFailure(report.NewFailure(damaged, a.Dir))
			}
		}
		p.exit = max(p.exit, f.exitFor(a.Report))
		all.Reports = append(all.Reports, a.Report)
		p.term.Progress(fmt.Sprintf("%d of %d: %s", len(all.Reports)+all.Failed, len(skills), a.Name))
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	all.Reports = report.MergeCopies(all.Reports)
	all.Home, _ = os.UserHomeDir() // without it, paths are shown whole
	for _, r := range all.Reports {
		if f.approve && r.Decision.Level == risk.Critical {
			p.term.Warn(r.Skill + " is CRITICAL, and was not approved")
		}
		if out.format == "json" {
			out.write(report.JSON(r, true))
		} else if out.doc != nil {
			out.report(source.Subject{}, r)
		}
	}
	switch {
	case out.format != "text":
	case byName || len(out.style.Views) > 0:
		out.write([]byte(all.Details(out.style)))
	default:
		out.write([]byte(all.Text(out.style)))
	}
	return out.close()
}

// exitFor fails a changed skill at any level. An approved warning passes,
// unless --fail-on names that level.
func (f *installedFlags) exitFor(r *report.Report) exitCode {
	level := r.Decision.Level
	switch {
	case r.Installed.State == report.Changed, r.Blocked != "":
		return exitBlocked
	case f.failOn == "critical" && level != risk.Critical:
		return exitOK
	case f.failOn != "":
		return exitForVerdict(level, f.failOn != "warning")
	}
	return exitForVerdict(level, f.yes || r.Installed.WarningAccepted())
}
