// Package check finds what an author should mend before a release: faults that
// reading shows, and side effects that a run shows. It also grades the result.
// Every problem has a place and a fix. docs/checks.md lists them.
package check

import (
	"fmt"
	"strings"

	"github.com/skilltest/skilltest/internal/redact"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/skill"
)

// mainFile is the place of a problem that has no better one.
const mainFile = "SKILL.md"

// Static returns the problems that reading shows. Only a breach of the Agent
// Skills specification fails; the rest are warnings.
func Static(s *skill.Snapshot, r *report.Report) []report.Problem {
	problems := specification(s)
	for i := range problems {
		problems[i].Message = redact.Text(problems[i].Message)
	}
	return problems
}

// some names the first few items and counts the rest.
func some(items []string) string {
	const most = 3
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// brief masks and shortens a skill's own words, so that they fit in a message.
func brief(text string) string {
	const most = 120
	if r := []rune(redact.Text(text)); len(r) > most {
		return string(r[:most]) + "…"
	}
	return redact.Text(text)
}
