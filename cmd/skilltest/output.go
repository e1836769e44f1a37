package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/doctor"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/risk"
)

type outputFlags struct {
	format, file  string
	json, verbose bool
	views         cli.StringSlice
}

func (f *outputFlags) flags() []cli.Flag {
	f.format = "text"
	return []cli.Flag{
		text(&f.format, aboutOutput, "format", "write the report as `FORMAT`: "+strings.Join(formats, ", ")),
		toggle(&f.json, aboutOutput, "json", "the same as --format json"),
		text(&f.file, aboutOutput, "output", "write the report to `FILE`, in the format that its name ends with"),
		&cli.StringSliceFlag{Name: "view", Category: aboutOutput, Usage: "in text, add `VIEW`: radar, scorecard, vetting or all", Destination: &f.views},
		toggle(&f.verbose, aboutOutput, "verbose", "leave nothing out of a text report"),
	}
}

func (f *outputFlags) check(c *cli.Context) error {
	if named := formatOfFile(f.file); named != "" && !c.IsSet("format") && !c.IsSet("json") {
		f.format, f.json = named, false // the configuration's default gives way
	}
	if f.json {
		if c.IsSet("format") && f.format != "json" {
			return misuse(c, "--json and --format "+f.format+" contradict each other")
		}
		f.format = "json"
	}
	for _, view := range f.viewNames() {
		if err := oneOf("view", view, append(slices.Clip(allViews), "all")...); err != nil {
			return err
		}
	}
	return oneOf("format", f.format, formats...)
}

var allViews = []string{"radar", "scorecard", "vetting"}

func (f *outputFlags) viewNames() []string {
	names := commaList(f.views)
	if i := slices.Index(names, "all"); i >= 0 {
		return slices.Replace(names, i, i+1, allViews...)
	}
	return names
}

// An output is where reports go.
type output struct {
	*outputFlags
	term    *terminal
	several bool
	w       io.Writer
	draft   *os.File // becomes the file on close, so a failed command leaves an older report whole
	style   report.Style
	summary report.Summary
	doc     report.Document               // for the formats that are written whole, on close
	exitFor func(*report.Report) exitCode // so that a document agrees with the command on what passed
	err     error
}

// open makes sure, before any work is done, that the report can be written.
func (f *outputFlags) open(term *terminal, several bool) (*output, error) {
	o := &output{outputFlags: f, term: term, several: several, w: os.Stdout}
	o.doc, o.exitFor = newDocument(f.format), func(r *report.Report) exitCode { return exitForSaved(r, false) }
	o.style = report.Style{Verbose: f.verbose, Views: f.viewNames()}
	if f.file == "" || f.file == "-" {
		o.style.Color = wantsColor(os.Stdout)
		return o, nil
	}
	var err error
	if info, statErr := os.Lstat(f.file); statErr == nil && !info.Mode().IsRegular() {
		o.draft, err = os.OpenFile(f.file, os.O_WRONLY|os.O_TRUNC, 0) // a device, pipe or link is written through
	} else {
		draft := filepath.Join(filepath.Dir(f.file), fmt.Sprintf(".%s.%d", filepath.Base(f.file), os.Getpid()))
		o.draft, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if err != nil {
		return nil, o.cannotWrite(err)
	}
	o.w = o.draft
	return o, nil
}

// report writes a report. Of several in text, each gets a line unless more is
// asked for, and a summary follows.
func (o *output) report(subject source.Subject, r *report.Report) {
	switch {
	case o.doc != nil:
		o.doc.Add(r, o.exitFor(r) == exitOK)
	case o.format == "json":
		o.write(report.JSON(r, o.several))
	case !o.several:
		o.write([]byte(report.Text(r, o.style)))
	default:
		text := o.summary.Add(subject.Rel, r, o.style)
		if o.verbose || len(o.style.Views) > 0 {
			text = report.Text(r, o.style) + "\n"
		}
		o.write([]byte(text))
	}
}

// failure reports that one of several subjects could not be judged.
func (o *output) failure(subject source.Subject, err error) {
	o.summary.AddFailure()
	cause := fault.From(err)
	o.term.error(fault.Wrap(cause.Code, fmt.Errorf("%s: %w", subject.Rel, cause.Cause), cause.Hint))
	switch dir, _ := subject.Shown(); {
	case o.doc != nil:
		o.doc.AddFailure(report.NewFailure(err, dir))
	case o.format == "json":
		o.write(report.JSON(report.NewFailure(err, dir), true))
	}
}

func (o *output) write(b []byte) {
	o.term.settle()
	if o.err == nil {
		_, o.err = o.w.Write(b)
	}
}

func (o *output) close() error {
	if o.several && o.format == "text" {
		o.write([]byte(o.summary.Text(o.style)))
	}
	o.term.settle()
	if o.doc != nil && o.err == nil {
		o.err = o.doc.Render(o.w)
	}
	if o.draft != nil && o.err == nil {
		o.err = o.draft.Close()
	}
	if o.draft != nil && o.err == nil && o.draft.Name() != o.file {
		o.err = os.Rename(o.draft.Name(), o.file)
	}
	if o.err != nil {
		return o.cannotWrite(o.err)
	}
	return nil
}

// abandon removes a draft that close has not put in place.
func (o *output) abandon() {
	if o.draft != nil && o.draft.Name() != o.file {
		_ = o.draft.Close()
		_ = os.Remove(o.draft.Name())
	}
}

// printJSON writes the answer of a command that lists things.
func printJSON[T images.Image | doctor.Check | risk.Rule](list []T) error {
	enc := json.NewEncoder(os.Stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(append([]T{}, list...))
}

func (o *output) cannotWrite(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // its path is the draft's
	}
	return fault.Wrap(fault.BadInput, fmt.Errorf("cannot write the report to %s: %w", cmp.Or(o.file, "standard output"), err),
		"give --output a file in a folder that you can write")
}
