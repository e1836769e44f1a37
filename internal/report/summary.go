package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// A Summary gathers the reports on many skills. The zero value is empty.
type Summary struct {
	total, plugins, failed int
	verified, passed       int
	levels                 map[risk.Level]int
	sandboxes              map[string]int
	rules                  map[string]*ruleTally
	config                 []string
}

// A ruleTally is one rule's findings over all skills.
type ruleTally struct {
	rule, title string
	severity    risk.Severity
	hits        []hit
}

type hit struct {
	level risk.Level // of the skill
	place string
}

// Worst first.
var (
	levelOrder    = []risk.Level{risk.Critical, risk.Unsafe, risk.Unverifiable, risk.Warning, risk.Safe}
	severityOrder = []risk.Severity{risk.SeverityCritical, risk.SeverityHigh, risk.SeverityMedium, risk.SeverityLow, risk.SeverityInfo}
)

// Add counts the report on the skill at path, and returns its line in the list.
func (s *Summary) Add(path string, r *Report, style Style) string {
	if s.rules == nil {
		s.levels, s.sandboxes, s.rules = map[risk.Level]int{}, map[string]int{}, map[string]*ruleTally{}
	}
	level := r.Decision.Level
	s.total++
	if r.Kind == skill.KindPlugin {
		s.plugins++
	}
	s.levels[level]++
	s.sandboxes[r.Isolation.Recommended]++
	for _, f := range r.Decision.Findings {
		if s.rules[f.Rule] == nil {
			s.rules[f.Rule] = &ruleTally{rule: f.Rule, title: f.Title, severity: f.Severity}
		}
		tally := s.rules[f.Rule]
		tally.hits = append(tally.hits, hit{level, strings.TrimPrefix(path+"/", "./") + position(f.File, f.Line)})
	}

	status := r.Isolation.Recommended
	if r.Run != nil {
		status = string(r.Run.Outcome)
	}
	if n := len(r.Decision.Suppressed); n > 0 {
		path += fmt.Sprintf(" (%d suppressed)", n)
	}
	if r.Blocked != "" {
		path += " (blocked by policy)"
	}
	s.config = r.ConfigFiles
	p := &page{Style: style}
	if v := r.Verification; v != nil {
		if s.verified++; v.Passed {
			s.passed++
		}
		p.verifiedLine(path, r)
		return p.b.String()
	}
	p.line(span{verdicts[level].color, pad(string(level), 13)}, span{faint, pad(status, 15)},
		span{bold, clip(printable.Line(r.title()), 64) + "  "}, span{faint, path})
	return p.b.String()
}

// AddFailure counts a skill that could not be judged.
func (s *Summary) AddFailure() {
	s.total++
	s.failed++
}

// Text renders the counts, and then the findings by rule, the worst first.
func (s *Summary) Text(style Style) string {
	var levels, sandboxes []string
	for _, level := range levelOrder {
		levels = s.appendCount(levels, s.levels[level], string(level))
	}
	if s.verified > 0 {
		levels = s.appendCount(s.appendCount(nil, s.verified-s.passed, "failed"), s.passed, "passed")
	}
	levels = s.appendCount(levels, s.failed, "not judged")
	for _, name := range slices.Sorted(maps.Keys(s.sandboxes)) {
		sandboxes = s.appendCount(sandboxes, s.sandboxes[name], name)
	}
	p := &page{Style: style}
	p.gap()
	subjects := printable.Count(s.total-s.plugins, "skill")
	if s.plugins > 0 {
		subjects += " and " + printable.Count(s.plugins, "plugin")
	}
	p.line(span{bold, subjects + "  "}, span{plain, strings.Join(levels, ", ")})
	if s.total == s.failed || s.verified > 0 {
		return p.b.String()
	}
	p.entry(span{faint, "need"}, span{plain, strings.Join(sandboxes, ", ")})
	p.list("config", s.config, 2)

	for _, t := range slices.SortedFunc(maps.Values(s.rules), worseRule) {
		p.gap()
		p.entry(span{severityColors[t.severity], string(t.severity)}, span{plain, fmt.Sprintf("%s: %s [%s]", t.title, printable.Count(len(t.hits), "skill"), t.rule)})
		slices.SortStableFunc(t.hits, func(a, b hit) int { return slices.Index(levelOrder, a.level) - slices.Index(levelOrder, b.level) })
		var places []string
		for _, h := range t.hits {
			places = append(places, h.place)
		}
		p.list("", places, 3)
	}
	p.gap()
	p.entry(span{faint, "next"}, span{plain, "SAFE means that too little was found for a warning, not that nothing is there. For one skill's report, give --skill NAME in place of --all."})
	return p.b.String()
}

func worseRule(a, b *ruleTally) int {
	return cmp.Or(slices.Index(severityOrder, a.severity)-slices.Index(severityOrder, b.severity),
		len(b.hits)-len(a.hits), strings.Compare(a.rule, b.rule))
}

// appendCount adds a count that is not zero, with its share once that is telling.
func (s *Summary) appendCount(list []string, n int, what string) []string {
	switch {
	case n == 0:
		return list
	case s.total >= 100:
		what += fmt.Sprintf(" (%.1f%%)", 100*float64(n)/float64(s.total))
	}
	return append(list, fmt.Sprintf("%d %s", n, what))
}
