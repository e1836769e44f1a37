package risk_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/risk"
)

// advised assesses "kind, command", with an advisory of that kind for each package.
func advised(tb testing.TB, example string, o risk.Options) *risk.Assessment {
	tb.Helper()
	kind, text, _ := strings.Cut(example, ", ")
	if !strings.HasPrefix(text, "md: ") {
		text = "block: " + text
	}
	s := build(tb, text)
	var result risk.Advisories
	for _, d := range risk.Dependencies(s) {
		v := risk.Advisory{ID: "GHSA-test", Severity: risk.Severity(kind), Dependency: d}
		if kind == "malware" || kind == "possible" {
			v.Severity, v.Malware, v.Possible = risk.SeverityCritical, true, kind == "possible"
		}
		result.Found = append(result.Found, v)
	}
	return risk.Assess(s, o).WithAdvisories(result)
}

func TestOnlyMalwareBlocks(t *testing.T) {
	for example, want := range map[string]struct {
		level risk.Level
		bar   int
	}{
		"malware, npm install a":                  {risk.Critical, 25},
		"malware, md: Never run `npm install a1`": {risk.Warning, 25},
		"possible, npm install a":                 {risk.Safe, 0},
		"CRITICAL, pip install a==1 b==1 c==1":    {risk.Safe, 25},
		"HIGH, pip install a==1":                  {risk.Safe, 15},
		"MEDIUM, pip install a==1 b==1":           {risk.Safe, 20},
		"LOW, pip install a==1":                   {risk.Safe, 5},
	} {
		a := advised(t, strings.Replace(example, "install a", "install alpha", 1), risk.Options{})
		if r := a.Views.Radar; a.Decision.Level != want.level || r.Vulnerabilities != want.bar || r.NotChecked != "" {
			t.Errorf("%q: got %s and %+v, want %+v", example, a.Decision.Level, r, want)
		}
	}
}

func TestMalwareOutlastsARun(t *testing.T) {
	r := advised(t, "malware, npm install alpha", risk.Options{}).Reconcile(risk.Observation{})
	f := r.Decision.Findings[0]
	if r.Raised || r.Decision.Level != risk.Critical || f.Origin != risk.Advised || f.File != "SKILL.md" || f.Line != 7 {
		t.Errorf("got %+v", r.Decision)
	}
}

func TestAdvisoriesLeaveTheAssessmentAlone(t *testing.T) {
	s := build(t, "block: npm install alpha")
	a := risk.Assess(s, risk.Options{})
	before := *a
	failed := a.WithAdvisories(risk.Advisories{NotChecked: "no answer"})
	if failed.Views.Radar.NotChecked != "no answer" || a.Views.Radar.NotChecked == "" {
		t.Errorf("a look-up that failed or was not made passes for a clean one")
	}
	if !reflect.DeepEqual(*a, before) || !reflect.DeepEqual(a.Views, risk.Assess(s, risk.Options{}).Views) {
		t.Error("the receiver changed")
	}
}
