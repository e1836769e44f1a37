package view_test

import (
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/html"
	"github.com/skilltest/skilltest/risk"
)

func TestAgentIsShown(t *testing.T) {
	sample := func(id string, exposed ...report.Exposure) report.Attempt {
		return report.Attempt{
			Agent: &report.Agent{Name: "claude", Usage: &report.Usage{Turns: 2, InputTokens: 10}, Exposures: exposed},
			Steps: []report.Step{{Prompt: "tidy", Status: report.Completed, Transcript: &report.Transcript{Entries: []report.Entry{
				{Role: report.ToolCall, Call: id, Tool: "Bash", Text: "cat <" + id + ">\x1b"},
				{Role: report.ToolResult, Call: id, Text: "done"},
			}}}},
		}
	}
	first, last := sample("first", report.Exposure{Decoy: "~/.npmrc"}), sample("last")
	first.Steps[0].Status, first.Steps[0].Reason = report.Failed, "it gave up"
	r := &report.Report{
		Decision: risk.Decision{Findings: []risk.Finding{{Severity: risk.SeverityHigh, Call: "first", Evidence: "/opt/tools/bin/claude --print"}}},
		Run:      &report.Run{Attempt: last, Attempts: []report.Attempt{first, last}, Outcome: report.Escalated},
	}
	if strings.Contains(render(t, &html.Document{}, r), "<first>") {
		t.Error("a tool's input became markup")
	}
	for _, f := range formats {
		format, text := f.name, f.read(t, r)
		if strings.Contains(text, "--print") {
			t.Errorf("%s gives the agent's own command line as evidence", format)
		}
		for _, want := range []string{
			"step 1 of attempt 1 did not complete: it gave up",
			"2 samples", "4 turns; tokens: 20 in", "~/.npmrc reached the model's context", `call 1 of attempt 1: Bash cat <first>\x1b`, "cat <last>",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
	}
}

func TestSafeOwnsUpToItsFindings(t *testing.T) {
	medium := risk.Finding{Severity: risk.SeverityMedium}
	for want, d := range map[string]risk.Decision{
		"nothing found, which is not proof of safety": {},
		"with 1 finding, not enough for a warning":    {Findings: []risk.Finding{medium}},
		"with 2 findings, and 1 suppressed":           {Findings: []risk.Finding{medium, medium}, Suppressed: []risk.Suppressed{{Finding: medium}}},
	} {
		d.Level = risk.Safe
		r := &report.Report{Decision: d}
		for _, f := range formats {
			format, text := f.name, f.read(t, r)
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
	}
}
