package policy

import (
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/policy/config"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

// byLevel gives a letter for each verdict's outcome, in the order SAFE, WARNING,
// UNSAFE, UNVERIFIABLE, CRITICAL and one that is unknown.
func byLevel(r report.Report, decide func(*report.Report) Outcome) (letters string) {
	for _, r.Decision.Level = range []risk.Level{risk.Safe, risk.Warning, risk.Unsafe, risk.Unverifiable, risk.Critical, "LATER"} {
		letters += decide(&r).String()[:1]
	}
	return letters
}

func installed(state report.State, accepted risk.Level) report.Report {
	return report.Report{Installed: &report.Installed{State: state, Accepted: accepted}}
}

func added(outcome report.InstallOutcome) report.Report {
	return report.Report{Install: &report.Install{Outcome: outcome}}
}

func TestReportAndAttested(t *testing.T) {
	agentFailed := &report.Run{Attempt: report.Attempt{Agent: &report.Agent{Failure: &report.AgentFailure{}}}}
	passed, failed := &report.Verification{Passed: true}, &report.Verification{}
	for name, c := range map[string]struct {
		report                    report.Report
		plain, accepted, attested string
	}{
		"scan":                      {report.Report{}, "pwbbbb", "ppbbbb", "pwbbbb"},
		"scan-local":                {report.Report{Command: "scan-local"}, "ppbbbb", "ppbbbb", "pwbbbb"},
		"blocked by policy":         {report.Report{Blocked: "radar"}, "bbbbbb", "bbbbbb", "bbbbbb"},
		"agent failed":              {report.Report{Run: agentFailed}, "uububu", "uububu", "uububu"},
		"agent failed, blocked":     {report.Report{Run: agentFailed, Blocked: "radar"}, "bbbbbb", "bbbbbb", "bbbbbb"},
		"verify passed":             {report.Report{Verification: passed}, "ppbbbb", "ppbbbb", "ppbbbb"},
		"verify failed":             {report.Report{Verification: failed}, "bbbbbb", "bbbbbb", "bbbbbb"},
		"verify, agent failed":      {report.Report{Verification: failed, Run: agentFailed}, "uububu", "uububu", "uububu"},
		"unrecorded":                {installed(report.Unrecorded, ""), "pwbbbb", "ppbbbb", "pwbbbb"},
		"approved when SAFE":        {installed(report.Approved, risk.Safe), "pwbbbb", "ppbbbb", "pwbbbb"},
		"approved with a WARNING":   {installed(report.Approved, risk.Warning), "ppbbbb", "ppbbbb", "pwbbbb"},
		"changed since approval":    {installed(report.Changed, risk.Warning), "bbbbbb", "bbbbbb", "bbbbbb"},
		"installed, maybe by force": {added(report.Added), "ppbbbb", "ppbbbb", "pwbbbb"},
		"install declined":          {added(report.Declined), "wwbbbb", "ppbbbb", "wwbbbb"},
		"install refused":           {added(report.Refused), "bbbbbb", "bbbbbb", "bbbbbb"},
	} {
		got := [...]string{
			byLevel(c.report, func(r *report.Report) Outcome { return Report(r, Options{}) }),
			byLevel(c.report, func(r *report.Report) Outcome { return Report(r, Options{AcceptWarning: true}) }),
			byLevel(c.report, func(r *report.Report) Outcome { return Attested(r, Options{}) }),
		}
		if want := [...]string{c.plain, c.accepted, c.attested}; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestFailOn(t *testing.T) {
	for _, c := range []struct {
		report report.Report
		failOn risk.Level
		want   string
	}{
		{installed(report.Approved, risk.Warning), risk.Warning, "pwbbbb"},
		{installed(report.Unrecorded, ""), risk.Unsafe, "ppbbbb"},
		{installed(report.Unrecorded, ""), risk.Critical, "ppppbb"},
		{installed(report.Changed, risk.Safe), risk.Critical, "bbbbbb"},
		{report.Report{Blocked: "radar"}, risk.Critical, "bbbbbb"},
	} {
		for _, accept := range []bool{false, true} {
			o := Options{FailOn: c.failOn, AcceptWarning: accept}
			if got := byLevel(c.report, func(r *report.Report) Outcome { return Report(r, o) }); got != c.want {
				t.Errorf("%+v, %+v: got %s, want %s", c.report.Installed, o, got, c.want)
			}
		}
	}
}

func TestInstall(t *testing.T) {
	for outcome, want := range map[report.InstallOutcome]string{
		report.Added: "ppppbb", report.UpToDate: "ppppbb", report.Accepted: "ppppbb",
		report.Declined: "wwwwbb", report.Refused: "bbbbbb", "later": "bbbbbb",
	} {
		r := added(outcome)
		if got := byLevel(r, Install); got != want {
			t.Errorf("%s: got %s, want %s", outcome, got, want)
		}
		if r.Blocked = "radar"; byLevel(r, Install) != "bbbbbb" {
			t.Errorf("%s passes though policy blocks it", outcome)
		}
	}
}

func TestFailure(t *testing.T) {
	for code, want := range map[fault.Code]Outcome{
		fault.WeakerSandbox: Warn, fault.NotConfirmed: Warn, fault.Policy: Undecided, fault.Internal: Undecided, "": Undecided,
	} {
		if got := Failure(code); got != want {
			t.Errorf("%q: got %s, want %s", code, got, want)
		}
	}
}

func TestPermitFlags(t *testing.T) {
	for _, c := range []struct {
		policy    config.Policy
		flags     Flags
		permitted bool
	}{
		{config.Policy{}, Flags{Yes: true}, true},
		{config.Policy{AllowForce: true}, Flags{Force: true}, true},
		{config.Policy{AllowForce: true}, Flags{AllowUnverifiable: true}, false},
		{config.Policy{AllowUnverifiableOverride: true}, Flags{AllowUnverifiable: true}, true},
		{config.Policy{AllowUnverifiableOverride: true}, Flags{Force: true}, false},
	} {
		if err := PermitFlags(c.policy, c.flags); (err == nil) != c.permitted {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
