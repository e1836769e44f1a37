package report

import (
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
