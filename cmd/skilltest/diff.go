package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/policy"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/plaintext"
)

func (p *program) diffCommand() *cli.Command {
	var f scanFlags
	return &cli.Command{
		Name:      "diff",
		Usage:     "show what a new version can do that the old one could not",
		UsageText: "skilltest diff <old> <new> [flags]",
		Flags: slices.DeleteFunc(f.flags(), func(f cli.Flag) bool {
			return slices.Contains([]string{"all", "jobs", "shard", "view"}, f.Names()[0])
		}),
		Action: func(c *cli.Context) error {
			if c.NArg() < 2 {
				return misuse(c, "name two versions, the old and then the new: each a skill or a saved report")
			}
			if err := atMost(c, 2); err != nil {
				return err
			}
			if err := f.check(c); err != nil {
				return err
			}
			return p.diff(c.Context, &f, c.Args().Get(0), c.Args().Get(1))
		},
	}
}

func (p *program) diff(ctx context.Context, f *scanFlags, oldArg, newArg string) error {
	out, err := f.output.open(p.term, false)
	if err != nil {
		return err
	}
	scanner, err := f.scanner()
	if err != nil {
		return err
	}
	next, err := scanner.Diff(ctx, oldArg, newArg)
	if err != nil {
		return err
	}
	outcome := policy.Assessment(next, policy.Options{AcceptWarning: f.yes})
	p.addOutcome(outcome)
	if next.Blocked != "" {
		p.term.Warn("the new version is blocked: " + next.Blocked)
	}
	switch {
	case out.doc != nil:
		out.doc.Add(next, outcome == policy.Pass)
	case out.format == "json":
		out.write(report.JSON(next.Compared, false))
	default:
		out.write([]byte(plaintext.Diff(next.Compared, out.style)))
	}
	return out.close()
}
