package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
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
			if err := oneOf("format", f.output.format, "text", "json"); err != nil {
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
	defer out.abandon()
	old, err := p.reportOn(ctx, f, oldArg)
	if err != nil {
		return err
	}
	next, err := p.reportOn(ctx, f, newArg)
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
	if d := report.Compare(old, next); out.format == "json" {
		out.write(report.JSON(d, false))
	} else {
		out.write([]byte(report.DiffText(d, out.style)))
	}
	return out.close()
}

// reportOn reads a saved report, or assesses the skill that arg names.
func (p *program) reportOn(ctx context.Context, f *judgeFlags, arg string) (*report.Report, error) {
	if info, err := os.Stat(arg); err == nil && !info.IsDir() && strings.EqualFold(filepath.Ext(arg), ".json") {
		return savedReport(arg)
	}
	scanner, err := f.scanner()
	if err != nil {
		return nil, err
	}
	src, err := p.open(ctx, f, arg)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	return scanner.Scan(ctx, src.Picked[0])
}

func savedReport(path string) (*report.Report, error) {
	var r report.Report
	doc, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(doc, &r)
	}
	if err == nil && (r.Schema != report.Schema || r.Decision.Level == "") {
		err = errors.New("it is no " + report.Schema)
	}
	if err != nil {
		return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot read the report %s: %w", path, err),
			"give the report on one skill, as skilltest scan --json writes it")
	}
	return &r, nil
}
