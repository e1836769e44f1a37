package pipeline

import (
	"testing"

	"github.com/skilltest/skilltest/internal/report"
)

func TestOutcomeIsTheFirstThatHolds(t *testing.T) {
	done := []report.Step{{Status: report.Completed}, {Status: report.Skipped}}
	stuck := []report.Step{{Status: report.Completed}, {Status: report.NeedsNetwork}}
	for _, tc := range []struct {
		attempt      report.Attempt
		lost, raised bool
		want         report.Outcome
	}{
		{report.Attempt{Steps: done}, true, true, report.Incomplete},
		{report.Attempt{Steps: stuck}, false, true, report.Escalated},
		{report.Attempt{Steps: stuck}, false, false, report.Partial},
		{report.Attempt{Steps: done, Reduced: true}, false, false, report.Partial},
		{report.Attempt{Steps: done}, false, false, report.Confirmed},
	} {
		if got := runOutcome(tc.attempt, tc.lost, tc.raised); got != tc.want {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
}
