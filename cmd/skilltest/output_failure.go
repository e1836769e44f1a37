package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
)

// errUnfinished stands in the output file until the command replaces it.
var errUnfinished = fault.New(fault.Interrupted, "skilltest is still at work, or was killed before it could write its report", "")

// claim takes the file that the flags name, if any, and discards an older report in it.
func (f *outputFlags) claim(in inputs) (err error) {
	if f.claimed || !f.toFile() {
		return nil
	}
	f.claimed = true
	if f.target, err = claimOutput(f.file, in); err != nil {
		return err
	}
	if err := f.target.discardOlder(f.renderFailure(errUnfinished)); err != nil {
		return cannotWriteReport(f.file, err)
	}
	return nil
}

// writeFailure puts the error that ended a command where its report was to go.
// Otherwise a CI job would publish nothing, or an earlier run's pass.
func (f *outputFlags) writeFailure(err error, in inputs) {
	if _ = f.claim(in); f.closed || f.toFile() && f.target == nil { // the first error is the one to tell
		return
	}
	code := fault.From(err).Code
	switch {
	case f.toFile() && f.target.existed:
	case code == fault.Usage, code == fault.Interrupted, f.signed: // the user is there to see it
		return
	case newDocument(f.format) == nil && (f.format != "json" || !f.toFile()): // standard error or output has it
		return
	}
	if !f.toFile() {
		_, _ = os.Stdout.Write(f.renderFailure(err))
	} else if w, openErr := f.target.open(); openErr == nil {
		_, _ = w.Write(f.renderFailure(err))
		_ = w.Close()
	}
}

// renderFailure returns a whole report that holds only an error. The flags need not have been checked.
func (f *outputFlags) renderFailure(err error) []byte {
	format, failure := f.format, report.NewFailure(err, "")
	switch {
	case slices.Contains(formats, format):
	case f.json:
		format = "json"
	default:
		format = cmp.Or(formatOfFile(f.file), "text")
	}
	if doc := newDocument(format); doc != nil {
		var b bytes.Buffer
		doc.AddFailure(failure)
		_ = doc.Render(&b) // a buffer takes every write
		return b.Bytes()
	}
	if format == "json" {
		return report.JSON(failure, true)
	}
	return fmt.Appendf(nil, "skilltest: error: %s\n", printable.Line(failure.Line()))
}
