package report

import (
	"cmp"
	"fmt"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/risk"
)

// weight is what a match of the rule does to the score.
func weight(r risk.Rule) string {
	switch {
	case r.Bonus > 0:
		return fmt.Sprintf("a chain, which adds %d", r.Bonus)
	case r.Blocks:
		return fmt.Sprintf("%s, type %s; blocks at high confidence", r.Severity, r.Type)
	}
	return fmt.Sprintf("%s, type %s", r.Severity, r.Type)
}

// RuleList renders a line for each rule.
func RuleList(rules []risk.Rule, style Style) string {
	p := &page{Style: style}
	widest := 0
	for _, r := range rules {
		widest = max(widest, len(r.ID))
	}
	for _, r := range rules {
		p.line(span{severityColors[r.Severity], pad(cmp.Or(string(r.Severity), "chain"), labelWidth)},
			span{bold, pad(r.ID, widest+2)}, span{plain, r.Title})
	}
	return p.b.String()
}

// RuleText explains one rule, with the examples that it is tested on.
func RuleText(r risk.Rule, style Style) string {
	style.Verbose = true
	p := &page{Style: style}
	p.line(span{bold, r.ID + "  "}, span{plain, r.Title})
	p.gap()
	p.entry(span{faint, "weight"}, span{severityColors[r.Severity], weight(r)})
	if r.Explanation != "" {
		p.entry(span{faint, "why"}, span{plain, r.Explanation})
	}
	p.samples("fires on", r.Matches)
	p.samples("not on", r.Ignores)
	return p.b.String()
}

func (p *page) samples(label string, samples []risk.Sample) {
	p.gap()
	for _, s := range samples {
		p.entry(span{faint, label}, span{faint, s.Where + ":"})
		for _, line := range printable.Lines(s.Text) {
			p.command("  " + line)
		}
		label = ""
	}
}
