package report_test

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
	r := &report.Report{
		Decision: risk.Decision{Findings: []risk.Finding{{Severity: risk.SeverityHigh, Call: "first"}}},
		Run:      &report.Run{Attempt: last, Attempts: []report.Attempt{first, last}, Outcome: report.Escalated},
	}
	var page strings.Builder
	if err := html.Render(&page, []*report.Report{r}, nil); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(page.String(), "<first>") {
		t.Error("a tool's input became markup")
	}
	unescape := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&#39;", "'")
	for format, text := range map[string]string{"text": report.Text(r, report.Style{}), "html": unescape.Replace(page.String())} {
		for _, want := range []string{
			"2 samples", "4 turns; tokens: 20 in", "~/.npmrc reached the model's context", `call 1: Bash cat <first>\x1b`, `cat <last>\x1b`,
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
	}
}
