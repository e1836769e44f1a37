package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/atomicfile"
	"github.com/skilltest/skilltest/internal/pipeline/doctor"
	"github.com/skilltest/skilltest/internal/policy"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/plaintext"
	"github.com/skilltest/skilltest/risk"
)

// An output is where reports go.
type output struct {
	*outputFlags
	term    *terminal
	several bool
	w       io.Writer // for a regular file, a buffer that replaces it on close
	style   plaintext.Style
	summary plaintext.Summary
	doc     report.Document                     // for the formats that are written whole, on close
	decide  func(*report.Report) policy.Outcome // so that a document agrees with the command on what passed
	err     error
}

// open makes sure, before any work is done, that the report can be written.
func (f *outputFlags) open(term *terminal, several bool) (*output, error) {
	o := &output{outputFlags: f, term: term, several: several, w: os.Stdout}
	o.doc, o.decide = newDocument(f.format), decider(policy.Options{})
	o.style = plaintext.Style{Verbose: f.verbose, Views: f.viewNames()}
	if f.file == "" || f.file == "-" {
		o.style.Color = wantsColor(os.Stdout)
		return o, nil
	}
	if info, err := os.Lstat(f.file); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(f.file, os.O_WRONLY, 0) // a device, pipe or link is written through
		if err != nil {
			return nil, o.cannotWrite(err)
		}
		o.w = &writeThrough{file: file}
		return o, nil
	}
	// The folder may be the skill's own, so nothing stays in it while that is read.
	trial, err := os.CreateTemp(filepath.Dir(f.file), ".skilltest")
	if err == nil {
		err = errors.Join(trial.Close(), os.Remove(trial.Name()))
	}
	if err != nil {
		return nil, o.cannotWrite(err)
	}
	o.w = &bytes.Buffer{}
	return o, nil
}

// report writes a report. Of several in text, each gets a line unless more is
// asked for, and a summary follows.
func (o *output) report(path string, r *report.Report) {
	switch {
	case o.doc != nil:
		o.doc.Add(r, o.decide(r) == policy.Pass)
	case o.format == "json":
		o.write(report.JSON(r, o.several))
	case !o.several:
		o.write([]byte(plaintext.Report(r, o.style)))
	default:
		entry := o.summary.Add(path, r, o.style)
		if o.verbose || len(o.style.Views) > 0 {
			entry = plaintext.Report(r, o.style) + "\n"
		}
		o.write([]byte(entry))
	}
}

// failure reports that one of several skills could not be judged. Its path is
// that within the source, and dir is its folder.
func (o *output) failure(path, dir string, err error) {
	o.summary.AddFailure()
	cause := fault.From(err)
	o.term.error(fault.Wrap(cause.Code, fmt.Errorf("%s: %w", path, cause.Cause), cause.Hint))
	o.record(report.NewFailure(err, dir))
}

// record adds a failure in every format but text, for which standard error has it.
func (o *output) record(f *report.Failure) {
	switch {
	case o.doc != nil:
		o.doc.AddFailure(f)
	case o.format == "json":
		o.write(report.JSON(f, true))
	}
}

func (o *output) write(b []byte) {
	o.term.clearProgress()
	if o.err == nil {
		_, o.err = o.w.Write(b)
	}
}

func (o *output) close() error {
	o.closed = true
	if o.several && o.format == "text" {
		o.write([]byte(o.summary.Text(o.style)))
	}
	o.term.clearProgress()
	if o.doc != nil && o.err == nil {
		o.err = o.doc.Render(o.w)
	}
	if held, ok := o.w.(*bytes.Buffer); ok && o.err == nil {
		o.err = atomicfile.Write(o.file, held.Bytes(), 0o666)
	}
	if through, ok := o.w.(*writeThrough); ok {
		o.err = cmp.Or(o.err, through.Close())
	}
	if o.err != nil {
		return o.cannotWrite(o.err)
	}
	return nil
}

// A writeThrough is a device, a pipe or a link that takes the report. A file
// behind it keeps its content until there is something to replace it with.
type writeThrough struct {
	file    *os.File
	started bool
}

func (w *writeThrough) Write(b []byte) (int, error) {
	if err := w.truncate(); err != nil {
		return 0, err
	}
	return w.file.Write(b)
}

func (w *writeThrough) Close() error { return errors.Join(w.truncate(), w.file.Close()) }

func (w *writeThrough) truncate() error {
	if w.started {
		return nil
	}
	w.started = true
	if info, err := w.file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err
	}
	return w.file.Truncate(0)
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
		err = cause.Err // its path is a temporary one
	}
	return fault.Wrap(fault.BadInput, fmt.Errorf("cannot write the report to %s: %w", cmp.Or(o.file, "standard output"), err),
		"give --output a file in a folder that you can write")
}
