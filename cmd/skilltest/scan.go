package main

import (
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"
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
			scanner, err := f.scanner()
			if err != nil {
				return err
			}
			if f.source.All {
				collectLazily()
			}
			return p.judgeAll(c.Context, &f, c.Args().First(), scanner.Scan)
		},
	}
}

// collectLazily trades memory for time, up to a soft limit. A long scan keeps
// little and discards much, so by default a fifth of its time goes on collecting.
func collectLazily() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(800)
		debug.SetMemoryLimit(72 << 20)
	}
}
