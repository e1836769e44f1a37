package report

import (
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/risk"
)

// Groups returns the rows of a table of behaviour, in order.
func Groups() []string { return slices.Clone(groups) }

// GroupOf returns the one of Groups that f belongs in.
func GroupOf(f behavior.Fact) string {
	group, _ := describe(f)
	return group
}

// SurprisesFirst orders behaviours so that a cut list keeps what matters.
func SurprisesFirst(all []risk.Behavior) []risk.Behavior { return surprisesFirst(all) }

// Raises words what a run escalated. The report must have a Run.
func (r *Report) Raises() []string { return raises(r) }

// WorstFirst returns the verdicts in the order in which they are listed.
func WorstFirst() []risk.Level { return slices.Clone(levelOrder) }
