package policy

import (
	"slices"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

// Approvable reports whether an installed skill may be recorded as approved.
func Approvable(r *report.Report) bool {
	return Verdict(r.Decision.Level, Options{FailOn: risk.Critical}) == Pass
}

// Verified reports whether a verification passes: no problem fails it, and
// every case passed.
func Verified(v *report.Verification) bool {
	return !slices.ContainsFunc(v.Problems, func(p report.Problem) bool { return p.Fails }) &&
		!slices.ContainsFunc(v.Cases, func(c report.Case) bool { return !c.Passed })
}

// RefuseBaseline says why a run may not be written to a skill's plan or lock as
// its expected behaviour. It returns "" if it may.
func RefuseBaseline(r *report.Report) string {
	switch level := r.Decision.Level; {
	case r.Run == nil:
		return "nothing was run"
	case r.Run.Outcome == report.Incomplete:
		return "evidence was lost"
	case Verdict(level, Options{AcceptWarning: true}) != Pass:
		return "the verdict is " + string(level)
	case r.Blocked != "":
		return "policy blocks the skill"
	case r.Run.Reduced:
		return "the sandbox could not observe the network"
	case slices.ContainsFunc(r.Run.Steps, func(s report.Step) bool {
		return s.ExitCode == nil && (s.Status == report.Timeout || s.Status == report.Failed)
	}):
		return "some steps were not started"
	}
	return ""
}
