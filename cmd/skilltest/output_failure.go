package main

import (
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
)

// writeFailure puts the error that ended a command where its report was to go.
// Otherwise a CI job would publish nothing, or an earlier run's pass. f is
// nil if the command did not get as far as its output flags.
func (f *outputFlags) writeFailure(term *terminal, err error) {
	if f == nil {
		return
	}
	code, toFile := fault.From(err).Code, f.file != "" && f.file != "-"
	switch {
	case f.closed, code == fault.Usage, code == fault.Interrupted: // the user is there to see it
		return
	case newDocument(f.format) == nil && (f.format != "json" || !toFile): // standard error or output has it
		return
	case toFile && slices.ContainsFunc(f.inputs, func(input string) bool { return isSameFile(input, f.file) }):
		return
	}
	out, openErr := f.open(term, false)
	if openErr != nil {
		return // the first error is the one to tell
	}
	out.record(report.NewFailure(err, ""))
	_ = out.close()
}
