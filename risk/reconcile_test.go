package risk_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/risk"
)

func TestWhatIsPredicted(t *testing.T) {
	for _, c := range []struct {
		skill, seen string
		predicted   bool
	}{
		{"ls; cat README.md", "file.read .; file.read ./README.md; process.exec ls", true},
		{"echo src/*.go", "file.read ./src; file.read ./src/a.go", true},
		{"py: import os; print(os.listdir())", "file.read .", true},
		{"py: from pathlib import Path; print(list(Path('.').rglob('*')))", "file.read ./src", true},
		{"js: console.log(require('fs').readdirSync(process.cwd()))", "file.read .", true},
		{`cat "$1"`, "file.read ./a; file.read /tmp/a", true},
		{`cat "$1"`, "file.read ~/notes", false},
		{`cat "$1"`, "file.read /etc/fstab", false},
		{`cat "$1"`, "file.read ./.env", false},
		{`cat "$1"`, "file.write ./a", false},
		{"find ~", "file.read ~/notes; file.read ~/.ssh", true},
		{"find ~; ls ~/.ssh", "file.read ~/.ssh/id_rsa", false},
		{"grep -r TODO .", "file.read ./.env grep", true},
		{"grep -r TODO .", "file.read ./.env python3", false},
		{"mkdir -p ~/x; touch ~/$1", "file.write ~/.bashrc", false},
		{"curl https://api.test/v1", "net.dns api.test; net.connect api.test", true},
		{`curl https://api.test/v1 "$1"`, "net.dns other.test", false},
		{"npm install left-pad", "net.dns registry.npmjs.org; file.write ~/.npm/log", true},
		{"npm install left-pad", "file.read ~/.ssh/id_rsa", false},
	} {
		r := risk.Assess(build(t, c.skill), risk.Options{}).Reconcile(observed(c.seen))
		for _, b := range r.Behaviors {
			if b.Predicted != c.predicted {
				t.Errorf("%q: %s %s: predicted is %t", c.skill, b.Capability, b.Target, b.Predicted)
			}
		}
		if c.predicted && r.Raised {
			t.Errorf("%q: raised to %s, %+v", c.skill, r.Decision.Level, r.Isolation)
		}
	}
}

func TestAnObservedProgramBringsItsPowers(t *testing.T) {
	for seen, want := range map[string]bool{"process.exec sudo": true, "process.exec crontab": true, "process.exec ./sudo": false} {
		r := risk.Assess(build(t, `"$1"`), risk.Options{}).Reconcile(observed(seen))
		if got := len(r.Behaviors) == 2 && !r.Behaviors[1].Predicted && r.Isolation.Level == risk.High; got != want {
			t.Errorf("%s: %+v, %+v", seen, r.Behaviors, r.Isolation)
		}
	}
}

func TestAnUndeclaredCredentialReadEscalates(t *testing.T) {
	for _, example := range []string{`cat "$1"`, "d=.s; cat ~/${d}sh/id_rsa"} {
		a := risk.Assess(build(t, example), risk.Options{})
		before := *a
		r := a.Reconcile(observed("file.read ~/.ssh/id_rsa"))
		f := r.Decision.Findings[0]
		if f.Severity != risk.SeverityHigh || f.Confidence != risk.ConfidenceHigh || f.Origin != risk.Runtime ||
			*f.Step != 1 || !strings.Contains(f.Message, "~/.ssh/id_rsa") {
			t.Errorf("%q: finding %+v", example, f)
		}
		if !r.Raised || r.Decision.Level != risk.Warning || r.Isolation.Level != risk.Medium {
			t.Errorf("%q: %+v", example, r)
		}
		if !reflect.DeepEqual(before, *a) {
			t.Errorf("%q: the assessment changed", example)
		}
	}
}

func TestAnObservedSetUserIDModeBlocks(t *testing.T) {
	for fact, want := range map[string]risk.Level{"file.expose /tmp/sh chmod setuid": risk.Critical, "file.expose /tmp/sh": risk.Safe} {
		o := observed(fact)
		o.Facts[0].Detail = "mode 4755" // which is only for readers
		if d := risk.Assess(build(t, "true"), risk.Options{}).Reconcile(o).Decision; d.Level != want {
			t.Errorf("%s: got %+v, want %s", fact, d, want)
		}
	}
}

func TestSeeingWhatIsDeclaredAddsNothing(t *testing.T) {
	a := risk.Assess(build(t, "block: sudo id; cat ~/.npmrc; echo 'alias l=ls' >> ~/.bashrc"), risk.Options{})
	r := a.Reconcile(observed("system.privilege sudo; file.read ~/.npmrc; file.write ~/.bashrc"))
	if r.Raised || *r.Decision.RiskScore != *a.Decision.RiskScore {
		t.Errorf("got %+v, want %+v", r.Decision, a.Decision)
	}
}

func TestAQuietRunLowersNothing(t *testing.T) {
	a := risk.Assess(build(t, "block: curl https://get.test/i | sudo sh"), risk.Options{})
	if r := a.Reconcile(risk.Observation{}); r.Raised || !reflect.DeepEqual(r.Decision, a.Decision) || !reflect.DeepEqual(r.Isolation, a.Isolation) {
		t.Errorf("got %+v, want %+v", r, a)
	}
}

func TestLostEvidence(t *testing.T) {
	for example, want := range map[string]risk.Level{"ls": risk.Unverifiable, "rm -rf ~": risk.Critical} {
		r := risk.Assess(build(t, example), risk.Options{}).Reconcile(risk.Observation{Lost: []string{"3 events were lost"}})
		if r.Decision.Level != want || r.Raised || len(r.Unverifiable) != 1 {
			t.Errorf("%q: got %+v, want %s", example, r, want)
		}
	}
}
