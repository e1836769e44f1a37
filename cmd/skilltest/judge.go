package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/environment/advisory"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/install/inventory"
	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/policy/config"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/skill"
)

// judgeFlags are the flags of every command that takes skills and judges them.
type judgeFlags struct {
	source              source.Options
	output              outputFlags
	depth               string
	jobs                int
	strict, ci, yes     bool
	trust, untrusted    bool
	advisories, offline bool // advisories may be set before flags is called, to be on by default

	configFile string
	config     config.Config // loaded by check
	warn       func(text string)

	keep func([]source.Subject) []source.Subject // narrows what was picked; may be nil
}

func (f *judgeFlags) flags() []cli.Flag {
	f.depth = string(report.Full)
	limits := &f.source.Limits
	return slices.Concat(f.output.flags(), fetchFlags(&f.source), []cli.Flag{
		text(&f.source.Skill, aboutSkills, "skill", "of several skills, take the one with this `NAME` or path"),
		toggle(&f.source.All, aboutSkills, "all", "take every skill in the source"),
		quantity(&f.jobs, parseCount, aboutSkills, "jobs", "of several skills, take `N` at a time (default: one for each CPU)"),
		&cli.GenericFlag{Name: "shard", Category: aboutSkills, Usage: "with --all, take part `I/N` of them", Value: &f.source.Shard},

		text(&f.configFile, aboutJudging, "config", "take settings, policy and suppressions from `FILE`"),
		text(&f.depth, aboutJudging, "depth", "read at `DEPTH`: full, or quick for SKILL.md, scripts and manifests"),
		toggle(&f.strict, aboutJudging, "strict", "warn and block at lower scores"),
		toggle(&f.yes, aboutJudging, "yes", "accept a WARNING"),
		toggle(&f.ci, aboutJudging, "ci", "never ask a question, and never install"),
		toggle(&f.trust, aboutJudging, "trust", "treat the skill as your own, wherever it comes from"),
		toggle(&f.untrusted, aboutJudging, "untrusted", "treat a local folder as a stranger's"),
		&cli.BoolFlag{
			Name: "advisories", Category: aboutJudging, Usage: "look dependencies up in GitHub's advisory database",
			Destination: &f.advisories, Value: f.advisories, DisableDefaultText: !f.advisories,
		},
		toggle(&f.offline, aboutJudging, "offline", "look nothing up, even with --advisories"),

		quantity(&limits.FileBytes, parseSize, aboutLimits, "max-file-bytes", "read no file above `SIZE` (default: 16m)"),
		quantity(&limits.AuxFiles, parseCount, aboutLimits, "max-aux-files", "read at most `N` files beside SKILL.md (default: 5000)"),
		quantity(&limits.TotalFiles, parseCount, aboutLimits, "max-total-files", "read at most `N` files (default: 5000)"),
	})
}

// check refuses flags that contradict each other, and applies the configuration.
func (f *judgeFlags) check(c *cli.Context) error {
	switch {
	case f.trust && f.untrusted:
		return misuse(c, "--trust and --untrusted contradict each other")
	case f.source.All && f.source.Skill != "":
		return misuse(c, "--all and --skill contradict each other")
	case c.IsSet("shard") && !f.source.All:
		return misuse(c, "--shard needs --all")
	}
	// The format is settled even if the configuration is broken, so that the error is written in it.
	return cmp.Or(f.configure(c), oneOf("depth", f.depth, string(report.Full), string(report.Quick)), f.output.check(c))
}

func (f *judgeFlags) scanner() (s pipeline.Scanner, err error) {
	s = pipeline.Scanner{Strict: f.strict, Depth: report.Depth(f.depth), Config: f.config, Warn: f.warn}
	switch {
	case f.trust:
		s.Trust = skill.Trusted
	case f.untrusted:
		s.Trust = skill.Untrusted
	}
	if f.advisories && !f.offline {
		s.Advisories, err = advisory.FromEnv()
	}
	return s, err
}

// open fetches a source as the flags and the configuration say.
func (p *program) open(ctx context.Context, f *judgeFlags, arg string) (*source.Source, error) {
	o := f.source
	o.Progress, o.Permit = p.term.Progress, f.config.Policy.Permit
	o.Installed = inventory.Options{Limits: o.Limits}.Subjects
	return source.Open(ctx, arg, o)
}

// judgeAll reports on each skill of a source. With --all, a skill that cannot
// be judged is reported as that, and does not stop the rest.
func (p *program) judgeAll(ctx context.Context, f *judgeFlags, arg string, judge pipeline.Judge) error {
	src, err := p.open(ctx, f, arg)
	if err != nil {
		return err
	}
	defer src.Close()
	subjects := src.Picked
	if f.keep != nil {
		subjects = f.keep(subjects)
	}
	out, err := f.output.open(p.term, f.source.All)
	if err != nil {
		return err
	}
	out.exitFor = func(r *report.Report) exitCode { return exitForReport(r, f.yes) }

	done := 0
	for a := range pipeline.Each(ctx, subjects, cmp.Or(f.jobs, runtime.GOMAXPROCS(0)), judge) {
		switch {
		case fault.From(a.Err).Code == fault.Interrupted:
			return a.Err
		case ctx.Err() != nil:
			return errInterrupted
		case a.Err == nil:
			p.exit = max(p.exit, exitForReport(a.Report, f.yes))
			out.report(a.Subject, a.Report)
		case !f.source.All:
			return a.Err
		default:
			p.exit = max(p.exit, exitForError(a.Err))
			out.failure(a.Subject, a.Err)
		}
		if done++; f.source.All {
			p.term.Progress(fmt.Sprintf("%d of %d: %s", done, len(subjects), a.Rel))
		}
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	return out.close()
}
