package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/plaintext"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/skill"
)

func (p *program) reportCommand() *cli.Command {
	var f outputFlags
	var yes bool
	return &cli.Command{
		Name:      "report",
		Usage:     "render saved reports in any format, and merge them",
		UsageText: "skilltest report <file.json|->... [flags]",
		Flags:     append(f.flags(), toggle(&yes, aboutJudging, "yes", "accept a WARNING")),
		Action: func(c *cli.Context) error {
			if c.NArg() == 0 {
				return misuse(c, "name a saved report, or - for standard input")
			}
			if err := f.check(c); err != nil {
				return err
			}
			// Reading may wait on a terminal or a pipe, and must give way to Ctrl-C.
			var saved []report.Saved
			read := make(chan error, 1)
			go func() {
				var err error
				saved, err = readSaved(c.Args().Slice()...)
				read <- err
			}()
			select {
			case <-c.Done():
				return errInterrupted
			case err := <-read:
				if err != nil {
					return err
				}
			}
			return p.render(&f, report.Merge(saved), yes)
		},
	}
}

// readSaved reads each file. One may be empty, as a shard with no skill is.
func readSaved(names ...string) (all []report.Saved, _ error) {
	for _, name := range names {
		saved, err := readSavedFile(name)
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = fault.Wrap(fault.BadInput, fmt.Errorf("cannot read the report %s: %w", name, cause.Err), "give a file that skilltest wrote with --json")
		}
		if err != nil {
			return nil, err
		}
		all = append(all, saved...)
	}
	if len(all) == 0 { // to pass would hide a command that died before it wrote
		return nil, fault.New(fault.BadInput, "there is no report in "+strings.Join(names, ", "), "give a file that skilltest wrote with --json")
	}
	return all, nil
}

func readSavedFile(name string) ([]report.Saved, error) {
	if name == "-" {
		return report.Read(os.Stdin, "on standard input")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return report.Read(file, name)
}

func (p *program) render(f *outputFlags, saved []report.Saved, acceptWarning bool) error {
	inventory := f.format == "text" && !slices.ContainsFunc(saved, func(s report.Saved) bool { return s.Report == nil || s.Report.Installed == nil })
	out, err := f.open(p.term, len(saved) > 1 && !inventory)
	if err != nil {
		return err
	}
	out.exitFor = func(r *report.Report) exitCode { return exitForSaved(r, acceptWarning) }

	var installed plaintext.Inventory
	for _, s := range saved {
		if s.Report != nil {
			p.exit = max(p.exit, out.exitFor(s.Report))
		} else {
			p.exit = max(p.exit, exitForError(fault.New(s.Failure.Error.Code, "", "")))
		}
		switch {
		case f.format == "json":
			out.write(s.JSON(out.several || s.Report == nil))
		case s.Report == nil:
			out.savedFailure(s.Failure)
		case inventory:
			installed.Reports = append(installed.Reports, s.Report)
		default:
			out.report(source.Subject{Location: skill.Location{Rel: s.Dir()}}, s.Report)
		}
	}
	if installed.Reports = report.MergeCopies(installed.Reports); inventory {
		text := installed.Text
		if len(saved) == 1 || len(out.style.Views) > 0 {
			text = installed.Details
		}
		out.write([]byte(text(out.style)))
	}
	return out.close()
}

func (o *output) savedFailure(f *report.Failure) {
	if o.doc != nil {
		o.doc.AddFailure(f)
		return
	}
	o.summary.AddFailure()
	o.term.say("error: "+strings.TrimPrefix(f.Dir+": ", ": ")+f.Error.Message, f.Error.Details)
}

// exitForSaved goes by the verdict, and by what else the report records: a
// failed verification, a changed skill, or a warning that was accepted.
func exitForSaved(r *report.Report, acceptWarning bool) exitCode {
	switch {
	case agentFailed(r):
		return exitError
	case r.Blocked != "", r.Verification != nil && !r.Verification.Passed,
		r.Installed != nil && r.Installed.State == report.Changed,
		r.Install != nil && exitForGate(r) == exitBlocked:
		return exitBlocked
	case r.Verification != nil, r.Command == "scan-local",
		r.Installed != nil && r.Installed.WarningAccepted(),
		r.Install != nil && exitForGate(r) == exitOK:
		acceptWarning = true
	}
	return exitForVerdict(r.Decision.Level, acceptWarning)
}
