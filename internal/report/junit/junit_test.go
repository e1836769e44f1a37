package junit

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/reporttest"
	"github.com/skilltest/skilltest/risk"
)

type parsed struct {
	totals
	Suites []struct {
		Name string `xml:"name,attr"`
		totals
		Cases []struct {
			Name    string  `xml:"name,attr"`
			Failure *string `xml:"failure"`
			Skipped *string `xml:"skipped"`
			Stdout  string  `xml:"system-out"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

// parse relies on the decoder, which refuses every character that XML 1.0 does.
func parse(t *testing.T, d *Document) (p parsed) {
	t.Helper()
	var b bytes.Buffer
	if err := d.Render(&b); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(b.Bytes(), &p); err != nil {
		t.Fatalf("%v in\n%s", err, &b)
	}
	if flat := strings.ReplaceAll(b.String(), "\n", ""); printable.Line(flat) != flat || strings.Contains(flat, "ATTACHMENT|") {
		t.Fatal("it has hidden characters, or asks for an attachment")
	}
	return p
}

func TestFailuresAgreeWithTheExitCode(t *testing.T) {
	for _, attack := range reporttest.Attacks() {
		var d Document
		for _, r := range reporttest.Filled(attack, 1<<40, 1) {
			d.Add(r, true)
			d.Add(r, false)
		}
		d.AddFailure(reporttest.Failure(attack))
		p, names := parse(t, &d), map[string]bool{}
		for i, s := range p.Suites {
			if passed := i%2 == 0 && i < 6; passed != (s.Failures+s.Errors == 0) || s.Tests != len(s.Cases) || names[s.Name] {
				t.Errorf("%.40q, suite %d: %+v", attack, i, s.totals)
			}
			names[s.Name] = true
		}
		if len(p.Suites) != 7 || p.Errors != 1 || !strings.Contains(p.Suites[0].Name, reporttest.Mark) {
			t.Errorf("%.40q: %d suites, %+v", attack, len(p.Suites), p.totals)
		}
	}
}

func TestVerification(t *testing.T) {
	var d Document
	d.Add(&report.Report{
		Skill: "notes", Decision: risk.Decision{Level: risk.Safe},
		Run: &report.Run{Attempt: report.Attempt{Steps: []report.Step{{Command: "sort", Status: report.Failed, Stdout: "a\x00<b>\n"}}}},
		Verification: &report.Verification{
			Cases:    []report.Case{{Name: "counts", Passed: true}, {Name: "sorts", Step: new(0), Failures: []string{"exit code 1"}}},
			Problems: []report.Problem{{Check: "name", File: "SKILL.md", Fails: true, Fix: "rename it"}, {Check: "name", File: "SKILL.md"}},
			Baseline: report.Baseline{State: "differs", New: []string{"host new.test"}},
			Grade:    report.Grade{Letter: "C", Score: 72},
		},
	}, false)
	want := []struct{ name, failure string }{
		{"verdict", "grade: C, 72 of 100"}, {"case: counts", ""}, {"case: sorts", "exit code 1"},
		{"name: SKILL.md", "fix: rename it"}, {"name: SKILL.md (2)", ""}, {"baseline", "new: host new.test"}, {"step 1: sort", ""},
	}
	cases := parse(t, &d).Suites[0].Cases
	if len(cases) != len(want) {
		t.Fatalf("got %+v", cases)
	}
	for i, c := range cases {
		if w := want[i]; c.Name != w.name || (c.Failure != nil) != (w.failure != "") || c.Failure != nil && !strings.Contains(*c.Failure, w.failure) {
			t.Errorf("got %+v, want %+v", c, w)
		}
	}
	if cases[2].Stdout != `a\x00<b>` || cases[4].Skipped == nil || cases[6].Skipped == nil {
		t.Errorf("got %+v", cases)
	}
}
