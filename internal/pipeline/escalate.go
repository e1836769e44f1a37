package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/sandbox"
)

// escalate repeats the run in a stronger sandbox for as long as what was seen
// calls for one. A weaker sandbox refuses things, sudo for one, and so hides
// what the skill would do next. A repeat that cannot be made takes nothing away.
func (j *job) escalate(ctx context.Context) {
	run, known := j.report.Run, j.assessment.Isolation.Reasons
	for j.Sandbox == "" && j.report.Decision.Level != risk.Critical && ctx.Err() == nil {
		need := j.report.Isolation
		if j.suffices(ctx, run.Sandbox, need) {
			return
		}
		why := firstNew(need.Reasons, known)
		known = need.Reasons

		driver, err := j.weakestSufficient(ctx, j.report.Skill, need)
		if err != nil {
			err = errors.New("it is not available; skilltest doctor says why")
		} else {
			err = j.rerun(ctx, driver, why)
		}
		if err != nil {
			run.Notices = append(slices.Clip(run.Notices), fmt.Sprintf("not repeated in %s: %v", need.Recommended, fault.From(err).Cause))
			return
		}
	}
}

func (j *job) rerun(ctx context.Context, driver sandbox.Driver, why string) error {
	if over := j.model.stopReason(); over != "" {
		return errors.New(over)
	}
	attempt, seen, err := j.attempt(ctx, driver)
	if err != nil {
		return err
	}
	attempt.Why = why
	j.addAttempt(attempt, seen)
	return nil
}

// firstNew returns the weightiest of reasons that is not among known.
func firstNew(reasons, known []string) string {
	for _, reason := range reasons {
		if !slices.Contains(known, reason) {
			return reason
		}
	}
	return ""
}
