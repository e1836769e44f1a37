package harness

import (
	"slices"

	"github.com/skilltest/skilltest/internal/plan"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

// newRun is the state of a run before any attempt, and of one with no step.
func newRun(a *risk.Assessment, p plan.Plan) *report.Run {
	run := &report.Run{
		Attempt:  report.Attempt{Notices: []string{}, Steps: []report.Step{}, Behaviors: []risk.Behavior{}},
		Outcome:  report.NothingToRun,
		Before:   report.Before{Level: a.Decision.Level, Isolation: a.Isolation.Level},
		Coverage: report.Coverage{Scripts: len(p.Scripts)},
		Attempts: []report.Attempt{},
	}
	for _, s := range p.Steps {
		run.Steps = append(run.Steps, notStarted(s, report.Skipped, s.Skip))
	}
	return run
}

// judge adds an attempt to the report, and scores all that is known so far.
func (j *job) judge(attempt report.Attempt, seen risk.Observation) {
	j.seen.Facts = append(j.seen.Facts, seen.Facts...)
	j.seen.Lost = append(j.seen.Lost, seen.Lost...)
	all := j.assessment.Reconcile(j.seen)
	j.report.Decision, j.report.Isolation, j.report.Unverifiable = all.Decision, all.Isolation, list(all.Unverifiable)

	j.report.Views = all.Views

	run := j.report.Run
	attempt.Behaviors = list(all.Behaviors)
	run.Attempt = attempt
	if len(run.Attempts) > 0 {
		attempt.Behaviors = list(j.assessment.Reconcile(seen).Behaviors)
	}
	run.Attempts = append(run.Attempts, attempt)
	run.Coverage.Exercised = exercised(j.plan, attempt.Steps)
	run.Outcome = outcome(attempt, len(j.seen.Lost) > 0, all.Raised)
}

func outcome(a report.Attempt, lost, raised bool) report.Outcome {
	unfinished := func(s report.Step) bool { return s.Status != report.Completed && s.Status != report.Skipped }
	switch {
	case lost:
		return report.Incomplete
	case raised:
		return report.Escalated
	case a.Reduced || slices.ContainsFunc(a.Steps, unfinished):
		return report.Partial
	}
	return report.Confirmed
}

// exercised counts the scripts that some completed step runs.
func exercised(p plan.Plan, steps []report.Step) int {
	left := slices.Clone(p.Scripts)
	for i, s := range p.Steps {
		if steps[i].Status == report.Completed {
			left = slices.DeleteFunc(left, func(script string) bool { return script == s.Runs || slices.Contains(s.Also, script) })
		}
	}
	return len(p.Scripts) - len(left)
}
