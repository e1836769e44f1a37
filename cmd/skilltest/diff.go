package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/install/ledger"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/plaintext"
)

func (p *program) diffCommand() *cli.Command {
	var f judgeFlags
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

func (p *program) diff(ctx context.Context, f *judgeFlags, oldArg, newArg string) error {
	out, err := f.output.open(p.term, false)
	if err != nil {
		return err
	}
	old, oldFiles, err := p.reportOn(ctx, f, oldArg)
	if err != nil {
		return err
	}
	next, nextFiles, err := p.reportOn(ctx, f, newArg)
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	p.exit = max(p.exit, exitForReport(next, f.yes))
	if next.Blocked != "" {
		p.term.Warn("the new version is blocked: " + next.Blocked)
	}
	d := report.Compare(old, next)
	d.Files = report.CompareFiles(oldFiles, nextFiles)
	switch {
	case out.doc != nil:
		next.Compared, next.Install, next.Installed, next.Verification = d, nil, nil, nil // a saved report's own business is past
		out.doc.Add(next, p.exit == exitOK)
	case out.format == "json":
		out.write(report.JSON(d, false))
	default:
		out.write([]byte(plaintext.Diff(d, out.style)))
	}
	return out.close()
}

// reportOn reads a saved report, or assesses the skill that arg names and gives
// a digest for each of its files.
func (p *program) reportOn(ctx context.Context, f *judgeFlags, arg string) (r *report.Report, files map[string]string, err error) {
	if info, statErr := os.Stat(arg); statErr == nil && !info.IsDir() && strings.EqualFold(filepath.Ext(arg), ".json") {
		r, err = savedReport(arg)
		return r, nil, err
	}
	scanner, err := f.scanner()
	if err != nil {
		return nil, nil, err
	}
	src, err := p.open(ctx, f, arg)
	if err != nil {
		return nil, nil, err
	}
	defer src.Close()
	held, snapshot, err := src.Picked[0].Pin()
	if err != nil {
		return nil, nil, err
	}
	r, err = scanner.Scan(ctx, held)
	return r, ledger.Files(snapshot), err
}

func savedReport(path string) (*report.Report, error) {
	saved, err := readSaved(path)
	if err != nil {
		return nil, err
	}
	if len(saved) != 1 || saved[0].Report == nil {
		return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot read the report %s: it is not about one skill", path),
			"give the report on one skill, as skilltest scan --json writes it")
	}
	return saved[0].Report, nil
}
