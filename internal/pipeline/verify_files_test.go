package pipeline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/verify/baseline"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// lockedAfter judges the baseline of a skill whose lock has one host, after a
// run that saw nothing. It reports whether the file was changed.
func lockedAfter(t *testing.T, update bool, spoil func(*report.Report)) (_ *report.Verification, changed bool) {
	t.Helper()
	dir, lock := t.TempDir(), baseline.Lock{"net.connect a.test"}
	for name, data := range map[string][]byte{"SKILL.md": []byte("---\nname: x\n---\n"), baseline.Name: lock.Encode()} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	snapshot, err := skill.Load(skill.Location{Kind: skill.KindSkill, Dir: dir}, skill.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	c := &verification{Verifier: &Verifier{Runner: &Runner{}, Update: update}, job: &job{}, result: &report.Verification{}, lock: lock, locked: true}
	c.job.snapshot, c.job.report = snapshot, &report.Report{Decision: risk.Decision{Level: risk.Safe}, Run: &report.Run{}}
	spoil(c.job.report)
	if err := c.judgeBaseline(); err != nil {
		t.Fatal(err)
	}
	now, err := os.ReadFile(filepath.Join(dir, baseline.Name))
	return c.result, err != nil || !slices.Equal(now, lock.Encode())
}

func TestUpdateWritesOnlyAfterASoundRun(t *testing.T) {
	if v, changed := lockedAfter(t, true, func(*report.Report) {}); !changed || len(v.Problems) > 0 {
		t.Errorf("a sound run gave %+v", v)
	}
	for why, spoil := range map[string]func(*report.Report){
		"evidence was lost":             func(r *report.Report) { r.Run.Outcome = report.Incomplete },
		"could not observe the network": func(r *report.Report) { r.Run.Reduced = true },
		"the verdict is UNSAFE":         func(r *report.Report) { r.Decision.Level = risk.Unsafe },
		"policy blocks":                 func(r *report.Report) { r.Blocked = "an owner" },
		"were not started":              func(r *report.Report) { r.Run.Steps = []report.Step{{Status: report.Timeout}} },
	} {
		v, changed := lockedAfter(t, true, spoil)
		if changed || len(v.Problems) == 0 || !v.Problems[0].Fails || !strings.Contains(v.Problems[0].Message, why) {
			t.Errorf("%s: changed is %v, with %+v", why, changed, v.Problems)
		}
	}
}

func TestABlindSandboxSaysThatHostsWereNotCompared(t *testing.T) {
	v, _ := lockedAfter(t, false, func(r *report.Report) { r.Run.Reduced = true })
	if len(v.Problems) != 1 || v.Problems[0].Check != "baseline-partial" || len(v.Baseline.Gone) > 0 {
		t.Errorf("got %+v", v)
	}
}
