package html

import (
	"io"

	"github.com/skilltest/skilltest/internal/report"
)

// A Document gathers reports for one page. The zero value is empty.
type Document struct {
	reports  []*report.Report
	failures []*report.Failure
}

// Add takes a report. The page shows its verdict, whether or not it was accepted.
func (d *Document) Add(r *report.Report, _ bool) { d.reports = append(d.reports, r) }

// AddFailure takes a skill that could not be judged.
func (d *Document) AddFailure(f *report.Failure) { d.failures = append(d.failures, f) }

// Render writes the page.
func (d *Document) Render(w io.Writer) error { return Render(w, d.reports, d.failures) }
