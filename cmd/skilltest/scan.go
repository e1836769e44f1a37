package main

import "github.com/urfave/cli/v2"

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
			return p.judgeAll(c.Context, &f, c.Args().First(), scanner.Scan)
		},
	}
}
