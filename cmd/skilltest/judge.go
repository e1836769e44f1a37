package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/harness"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/skill"
)

// judgeFlags are the flags of every command that takes skills and judges them.
type judgeFlags struct {
	source           source.Options
	output           outputFlags
	strict, ci, yes  bool
	trust, untrusted bool
}

func (f *judgeFlags) flags() []cli.Flag {
	limits := &f.source.Limits
	return slices.Concat(f.output.flags(), []cli.Flag{
		text(&f.source.Skill, aboutSkills, "skill", "of several skills, take the one with this `NAME` or path"),
		toggle(&f.source.All, aboutSkills, "all", "take every skill in the source"),

		toggle(&f.strict, aboutJudging, "strict", "warn and block at lower scores"),
		toggle(&f.yes, aboutJudging, "yes", "accept a WARNING"),
		toggle(&f.ci, aboutJudging, "ci", "never ask a question"),
		toggle(&f.trust, aboutJudging, "trust", "treat the skill as your own, wherever it comes from"),
		toggle(&f.untrusted, aboutJudging, "untrusted", "treat a local folder as a stranger's"),

		quantity(&limits.FileBytes, parseSize, aboutLimits, "max-file-bytes", "read no file above `SIZE` (default: 16m)"),
		quantity(&limits.AuxFiles, parseCount, aboutLimits, "max-aux-files", "read at most `N` files beside SKILL.md"),
		quantity(&limits.TotalFiles, parseCount, aboutLimits, "max-total-files", "read at most `N` files (default: 5000)"),
	})
}

// check refuses flags that contradict each other.
func (f *judgeFlags) check(c *cli.Context) error {
	switch {
	case f.trust && f.untrusted:
		return misuse(c, "--trust and --untrusted contradict each other")
	case f.source.All && f.source.Skill != "":
		return misuse(c, "--all and --skill contradict each other")
	}
	return f.output.check(c)
}

func (f *judgeFlags) scanner() harness.Scanner {
	s := harness.Scanner{Strict: f.strict}
	switch {
	case f.trust:
		s.Trust = skill.Trusted
	case f.untrusted:
		s.Trust = skill.Untrusted
	}
	return s
}

// A judgeFunc answers for one subject.
type judgeFunc func(context.Context, source.Subject) (*report.Report, error)

// judgeAll reports on each skill of a source. With --all, a skill that cannot
// be judged is reported as that, and does not stop the rest.
func (p *program) judgeAll(ctx context.Context, f *judgeFlags, arg string, judge judgeFunc) error {
	subjects, err := source.Resolve(arg, f.source)
	if err != nil {
		return err
	}
	out, err := f.output.open(p.term, f.source.All)
	if err != nil {
		return err
	}
	defer out.abandon()

	for _, subject := range subjects {
		r, err := judge(ctx, subject)
		switch {
		case ctx.Err() != nil && fault.From(err).Code != fault.Interrupted:
			return errInterrupted
		case err == nil:
			p.exit = max(p.exit, exitForVerdict(r.Decision.Level, f.yes))
			out.report(r)
		case !f.source.All || ctx.Err() != nil:
			return err
		default:
			p.exit = max(p.exit, exitForError(err))
			out.failure(subject, err)
		}
	}
	return out.close()
}
