package plaintext

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

func installedAt(name, dir string, level risk.Level) *report.Report {
	return &report.Report{
		Skill: name, Digest: name, Dir: dir, Decision: risk.Decision{Level: level},
		Installed: &report.Installed{Paths: []string{dir}, State: report.Unrecorded},
	}
}

func TestManyInstalledFitOneScreen(t *testing.T) {
	var all []*report.Report
	for i := range 500 {
		level := risk.Safe
		if i%10 == 0 {
			level = risk.Warning
		}
		name := fmt.Sprint("skill-\x1b[2J", i)
		all = append(all, installedAt(name, "/a/"+name, level), installedAt(name, "/b/"+name, level))
	}
	all = append(all, installedAt("worst", "/z", risk.Critical))
	text := Inventory{Reports: report.MergeCopies(all)}.Text(Style{})
	lines := strings.Split(text, "\n")
	if len(lines) > 24 || !strings.HasPrefix(text, "501 skills, in 1001 places") || !strings.Contains(lines[3], "worst") {
		t.Error(text)
	}
	for _, line := range lines {
		if printable.Width(line) > printable.PageWidth || strings.Contains(line, "\x1b") {
			t.Errorf("%q", line)
		}
	}
}

func TestInstalledLinesUp(t *testing.T) {
	all := []*report.Report{
		installedAt("笔记助手", "/skills/a", risk.Unverifiable),
		installedAt("pdf", "/skills/"+strings.Repeat("very-long/", 9)+"pdf", risk.Warning),
		installedAt(strings.Repeat("long-name-", 5), "/skills/c", risk.Safe),
	}
	for _, verbose := range []bool{false, true} {
		text := Inventory{Reports: all}.Text(Style{Verbose: verbose})
		if got := columnsOf(text, "/skills/"); len(got) != 3 || slices.Max(got) != slices.Min(got) {
			t.Errorf("the paths start at %v in\n%s", got, text)
		}
	}
}
