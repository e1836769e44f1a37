// Package junit renders reports as JUnit XML, with a suite for each skill.
//
// A suite has a failure or an error exactly if its skill gives an exit code
// other than 0, so a CI system's page agrees with its job.
package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

// A Document is a [report.Document]. The zero value is empty.
type Document struct {
	suites []suite
	names  map[string]int
}

type totals struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type suite struct {
	Name text `xml:"name,attr"`
	totals
	Skipped    int        `xml:"skipped,attr"`
	Time       seconds    `xml:"time,attr"`
	Properties []property `xml:"properties>property"`
	Cases      []testCase `xml:"testcase"`
}

type property struct {
	Name  text `xml:"name,attr"`
	Value text `xml:"value,attr"`
}

type testCase struct {
	Name    text     `xml:"name,attr"`
	Class   text     `xml:"classname,attr"`
	Time    seconds  `xml:"time,attr"`
	Failure *outcome `xml:"failure"`
	Error   *outcome `xml:"error"`
	Skipped *outcome `xml:"skipped"`
	Stdout  lines    `xml:"system-out,omitempty"`
	Stderr  lines    `xml:"system-err,omitempty"`
}

type outcome struct {
	Message text  `xml:"message,attr"`
	Type    text  `xml:"type,attr,omitempty"`
	Body    lines `xml:",chardata"`
}

// All strings are written as one of these types, which make them printable.
type (
	text    string
	lines   string
	seconds int64 // held as milliseconds
)

func (t text) MarshalText() ([]byte, error) { return inert(printable.Line(string(t))), nil }

func (l lines) MarshalText() ([]byte, error) {
	return inert(strings.Join(printable.Lines(string(l)), "\n")), nil
}

// inert spoils "[[ATTACHMENT|path]]", for which CI servers publish the file.
func inert(s string) []byte { return []byte(strings.ReplaceAll(s, "ATTACHMENT|", `ATTACHMENT\x7c`)) }

func (s seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(max(s, 0))/1000, 'f', 3, 64), nil
}

// Add implements [report.Document].
func (d *Document) Add(r *report.Report, passed bool) {
	s := suite{Properties: []property{{"level", text(r.Decision.Level)}, {"folder", text(r.Dir)}}}
	for _, about := range r.Particulars() {
		s.Properties = append(s.Properties, property{text(about.Label), text(about.Text)})
	}
	var steps []report.Step
	if r.Run != nil {
		steps, s.Time = r.Run.Steps, seconds(r.Run.Millis)
	}
	s.Cases = []testCase{verdict(r, passed)}
	if r.Verification != nil {
		s.Cases = append(s.Cases, verification(r.Verification, steps, passed)...)
	}
	for i, step := range steps {
		command, _, _ := strings.Cut(strings.TrimSpace(step.Command), "\n")
		c := ranAs(fmt.Sprintf("step %d: %.100s", i+1, command), step)
		if step.Status != report.Completed { // which in itself fails nothing
			c.Skipped = &outcome{Message: text(strings.TrimSuffix(string(step.Status)+": "+step.Reason, ": "))}
		}
		s.Cases = append(s.Cases, c)
	}
	d.add(r.Heading(), s)
}

// AddFailure implements [report.Document].
func (d *Document) AddFailure(f *report.Failure) {
	cause := &outcome{Message: text(f.Error.Message), Type: text(f.Error.Code), Body: lines(strings.Join(f.Error.Details, "\n"))}
	d.add(cmp.Or(f.Dir, "skilltest"), suite{
		Properties: []property{{"folder", text(f.Dir)}},
		Cases:      []testCase{{Name: "verdict", Error: cause}},
	})
}

// add numbers names that repeat, as readers keep only one test of a name and class.
func (d *Document) add(name string, s suite) {
	if d.names == nil {
		d.names = map[string]int{}
	}
	s.Name = unique(d.names, name)
	cases := map[string]int{}
	for i := range s.Cases {
		c := &s.Cases[i]
		c.Name, c.Class = unique(cases, string(c.Name)), s.Name
		switch s.Tests++; {
		case c.Failure != nil:
			s.Failures++
		case c.Error != nil:
			s.Errors++
		case c.Skipped != nil:
			s.Skipped++
		}
	}
	d.suites = append(d.suites, s)
}

func unique(seen map[string]int, name string) text {
	free := name
	for seen[free] > 0 {
		seen[name]++
		free = fmt.Sprintf("%s (%d)", name, seen[name])
	}
	seen[free] = 1
	return text(free)
}

// Render implements [report.Document].
func (d *Document) Render(w io.Writer) error {
	all := struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		totals
		Suites []suite `xml:"testsuite"`
	}{Name: "skilltest", Suites: d.suites}
	for _, s := range d.suites {
		all.Tests, all.Failures, all.Errors = all.Tests+s.Tests, all.Failures+s.Failures, all.Errors+s.Errors
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	enc := xml.NewEncoder(w)
	enc.Indent("", "  ")
	if err := enc.Encode(all); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// verdict is the test that every skill has. It holds the findings.
func verdict(r *report.Report, passed bool) testCase {
	var b strings.Builder
	line := func(label, text string) { b.WriteString(printable.Line(label+": "+text) + "\n") }
	finding := func(mark string, f risk.Finding) {
		line(mark+string(f.Severity), fmt.Sprintf("%s, %s [%s]", f.Message, report.Locate(f.File, f.Line), f.Rule))
	}
	for _, f := range r.Decision.Findings {
		finding("", f)
	}
	for _, s := range r.Decision.Suppressed {
		finding("suppressed ("+s.Reason+") ", s.Finding)
	}
	for _, about := range r.Particulars() {
		line(about.Label, about.Text)
	}
	for _, c := range r.ChangedFiles() {
		line(c.Kind, c.Path)
	}
	if d := r.Difference(); d != nil {
		added, gone := d.Listed()
		b.WriteString(marked("new: ", added) + marked("gone: ", gone))
		for _, f := range d.Findings.Added {
			finding("new: ", f)
		}
	}
	if passed {
		return testCase{Name: "verdict", Stdout: lines(b.String())}
	}
	level := text(r.Decision.Level)
	return testCase{Name: "verdict", Failure: &outcome{Message: level + ": " + text(r.Gist()), Type: level, Body: lines(b.String())}}
}
