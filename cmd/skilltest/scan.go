package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
)

func (p *program) scanCommand() *cli.Command {
	var f judgeFlags
	return &cli.Command{
		Name:      "scan",
		Usage:     "assess a skill and run nothing",
		UsageText: "skilltest scan <skill> [flags]",
		Flags:     f.flags(),
		Action: func(c *cli.Context) error {
			if err := checkArgs(c, 1); err != nil {
				return err
			}
			if err := f.check(c); err != nil {
				return err
			}
			scanner := f.scanner()
			return p.judgeAll(c.Context, &f, c.Args().First(), func(_ context.Context, s source.Subject) (*report.Report, error) {
				return scanner.Scan(s)
			})
		},
	}
}

// checkArgs wants a source, and no more than most arguments in all.
func checkArgs(c *cli.Context, most int) error {
	switch {
	case c.NArg() == 0:
		return misuse(c, "name a skill: its folder, or its SKILL.md")
	case c.NArg() > most:
		return misuse(c, fmt.Sprintf("unexpected argument %q", c.Args().Get(most)))
	}
	return nil
}
