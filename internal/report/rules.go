package report

import (
	"fmt"

	"github.com/skilltest/skilltest/risk"
)

// RuleWeight says what a match of the rule does to the score.
func RuleWeight(r risk.Rule) string {
	switch {
	case r.Bonus > 0:
		return fmt.Sprintf("a chain, which adds %d", r.Bonus)
	case r.Blocks:
		return fmt.Sprintf("%s, type %s; blocks at high confidence", r.Severity, r.Type)
	}
	return fmt.Sprintf("%s, type %s", r.Severity, r.Type)
}
