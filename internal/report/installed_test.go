package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/risk"
)

func installedAt(name, dir string, level risk.Level) *Report {
	return &Report{
		Skill: name, Digest: name, Dir: dir, Decision: risk.Decision{Level: level},
		Installed: &Installed{Paths: []string{dir}, State: Unrecorded},
	}
}

func TestManyInstalledFitOneScreen(t *testing.T) {
	var all []*Report
	for i := range 500 {
		level := risk.Safe
		if i%10 == 0 {
			level = risk.Warning
		}
		name := fmt.Sprint("skill-\x1b[2J", i)
		all = append(all, installedAt(name, "/a/"+name, level), installedAt(name, "/b/"+name, level))
	}
	all = append(all, installedAt("worst", "/z", risk.Critical))
	text := Inventory{Reports: MergeCopies(all)}.Text(Style{})
	lines := strings.Split(text, "\n")
	if len(lines) > 24 || !strings.HasPrefix(text, "501 skills, in 1001 places") || !strings.Contains(lines[3], "worst") {
		t.Error(text)
	}
	for _, line := range lines {
		if width(line) > pageWidth || strings.Contains(line, "\x1b") {
			t.Errorf("%q", line)
		}
	}
}

func TestWhatWasNotReadWholeIsNoCopy(t *testing.T) {
	a, b := installedAt("x", "/a", risk.Unverifiable), installedAt("x", "/b", risk.Unverifiable)
	a.Unverifiable, b.Unverifiable = []string{"blob: too large"}, []string{"blob: too large"}
	if got := MergeCopies([]*Report{a, b}); len(got) != 2 {
		t.Errorf("folded into %d", len(got))
	}
}

func TestObservationsCountOnlyIfBothRan(t *testing.T) {
	seen := risk.Behavior{Fact: behavior.Fact{Capability: behavior.NetConnect, Target: "api.example.test"}}
	ran := &Report{Run: &Run{Attempt: Attempt{Behaviors: []risk.Behavior{seen}}}}
	ran.Decision.Findings = []risk.Finding{{Rule: "seen", Origin: risk.Runtime}}
	if d := Compare(ran, &Report{}); !d.Empty() {
		t.Errorf("against a reading: %+v", d)
	}
	if d := Compare(&Report{Run: &Run{}}, ran); d.Empty() || len(d.Hosts.Added) != 1 || len(d.Findings.Added) != 1 {
		t.Errorf("against a quiet run: %+v", d)
	}
}
