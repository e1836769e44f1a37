package html_test

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/html"
	"github.com/skilltest/skilltest/internal/report/reporttest"
	"github.com/skilltest/skilltest/risk"
)

func render(t *testing.T, reports []*report.Report, failures ...*report.Failure) string {
	t.Helper()
	var b strings.Builder
	var d html.Document
	for _, r := range reports {
		d.Add(r, false)
	}
	for _, f := range failures {
		d.AddFailure(f)
	}
	if err := d.Render(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestHiddenCharactersAreSpelledOut(t *testing.T) {
	const text = "a\x1b[2J\u202e\u009b\xff\rb"
	page := render(t, reporttest.Filled(text, 0, 1), reporttest.Failure(text))
	if strings.ContainsAny(page, "\x1b\u202e\u009b\r") || !utf8.ValidString(page) || !strings.Contains(page, `a\x1b[2J\u{202e}\u{9b}\xff\rb`) {
		t.Error("a hidden character was kept or dropped")
	}
}

func TestNoReportBreaksThePage(t *testing.T) {
	reports := []*report.Report{{}, {Run: &report.Run{}}, {Run: &report.Run{Attempts: []report.Attempt{{}}}}, {Verification: &report.Verification{}}}
	for _, number := range []int{math.MinInt, -1, 0, 1, math.MaxInt} {
		reports = append(reports, reporttest.Filled("x", number, 2)...)
	}
	if page := render(t, reports); strings.Contains(page, "ZgotmplZ") || strings.Contains(page, "NaN") || strings.Contains(page, `width="-`) {
		t.Error("a wild number reached the page")
	}
}

func TestTheWorstComesFirst(t *testing.T) {
	var reports []*report.Report
	for _, level := range []risk.Level{risk.Safe, risk.Critical, risk.Warning} {
		reports = append(reports, &report.Report{Skill: "is-" + string(level), Decision: risk.Decision{Level: level}})
	}
	page := render(t, reports)
	critical, warning, safe := strings.Index(page, "is-CRITICAL"), strings.Index(page, "is-WARNING"), strings.Index(page, "is-SAFE")
	if critical < 0 || critical > warning || warning > safe {
		t.Errorf("they are at %d, %d and %d", critical, warning, safe)
	}
}

func TestASafeSkillThatFailsVerifySaysWhy(t *testing.T) {
	failed := &report.Report{
		Decision:     risk.Decision{Level: risk.Safe},
		Verification: &report.Verification{Problems: []report.Problem{{Check: "baseline-new", Fails: true, Message: "a new host"}}},
	}
	index, rest, _ := strings.Cut(render(t, []*report.Report{failed, {Decision: failed.Decision}}), "</header>")
	headline, _, _ := strings.Cut(rest, "</header>")
	if !strings.Contains(index, "2 SAFE; 1 failed verification") || !strings.Contains(index, "a new host") || !strings.Contains(headline, "a new host") {
		t.Errorf("got %s", index+headline)
	}
}
