package report

import "io"

// A Document is an output format that is written whole: it collects the reports
// of one command, and then renders them together.
type Document interface {
	// Add takes a report. It passed if, by itself, it gives the exit code 0.
	Add(r *Report, passed bool)
	// AddFailure takes a skill that could not be judged, or an error that ended the command.
	AddFailure(f *Failure)
	// Render writes all that was added.
	Render(w io.Writer) error
}
