package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/pipeline"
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
			scanner, err := f.checkedScanner(c)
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

// scanLocalCommand is scan as guardskills has it: it fetches nothing, and a
// WARNING is no failure.
func (p *program) scanLocalCommand() *cli.Command {
	var f judgeFlags
	return &cli.Command{
		Name:      "scan-local",
		Usage:     "scan a path, with guardskills' exit codes: 0 for a WARNING",
		UsageText: "skilltest scan-local <path> [flags]",
		Flags:     f.flags(),
		Action: func(c *cli.Context) error {
			scanner, err := f.checkedScanner(c)
			if err != nil {
				return err
			}
			path, err := localPath(c.Args().First())
			if err != nil {
				return err
			}
			f.yes = true
			return p.judgeAll(c.Context, &f, path, func(ctx context.Context, s source.Subject) (*report.Report, error) {
				r, err := scanner.Scan(ctx, s)
				if err == nil {
					r.Command, r.Input = c.Command.Name, c.Args().First()
				}
				return r, err
			})
		},
	}
}

// checkedScanner returns the scanner of a command that takes one source.
func (f *judgeFlags) checkedScanner(c *cli.Context) (pipeline.Scanner, error) {
	if err := checkArgs(c, 1); err != nil {
		return pipeline.Scanner{}, err
	}
	if err := f.check(c); err != nil {
		return pipeline.Scanner{}, err
	}
	return f.scanner()
}

// localPath spells a path that is missing so that it cannot be taken for a
// repository or an installed skill.
func localPath(arg string) (string, error) {
	switch _, err := os.Lstat(arg); {
	case err == nil, arg == "", filepath.IsAbs(arg), strings.HasPrefix(arg, "./"):
		return arg, nil
	case strings.Contains(arg, ":"):
		return "", fault.New(fault.Usage, "scan-local takes only a path on this machine", "for a URL, use skilltest scan")
	}
	return "./" + arg, nil
}
