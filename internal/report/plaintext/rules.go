package plaintext

import (
	"cmp"
	"fmt"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report/view"
	"github.com/skilltest/skilltest/risk"
)

// RuleList renders a line for each rule.
func RuleList(rules []risk.Rule, style Style) string {
	p := &page{Style: style}
	widest := 0
	for _, r := range rules {
		widest = max(widest, len(r.ID))
	}
	for _, r := range rules {
		p.line(cell(view.Severity(r.Severity).Tone, cmp.Or(string(r.Severity), "chain"), margin-indent),
			cell(view.Strong, r.ID, widest+2), span{view.Plain, r.Title})
	}
	return p.b.String()
}

// Rule explains one rule, with the examples that it is tested on.
func Rule(r risk.Rule, style Style) string {
	p := &page{Style: style}
	p.line(span{view.Strong, r.ID + "  "}, span{view.Plain, r.Title})
	p.gap()
	p.entry(span{view.Faint, "weight"}, view.Value{Text: weight(r), Tone: view.Severity(r.Severity).Tone})
	if r.Explanation != "" {
		p.labelled("why", r.Explanation)
	}
	p.samples("fires on", r.Matches)
	p.samples("not on", r.Ignores)
	return p.b.String()
}

// weight says what a match of the rule does to the score.
func weight(r risk.Rule) string {
	switch {
	case r.Bonus > 0:
		return fmt.Sprintf("a chain, which adds %d", r.Bonus)
	case r.Blocks:
		return fmt.Sprintf("%s, type %s; blocks if proved or traced", r.Severity, r.Type)
	}
	return fmt.Sprintf("%s, type %s", r.Severity, r.Type)
}

func (p *page) samples(label string, samples []risk.Sample) {
	p.gap()
	for _, s := range samples {
		p.entry(span{view.Faint, label}, faint(s.Where+":"))
		for _, line := range printable.Lines(s.Text) {
			p.entry(span{}, view.Value{Text: "  " + line, Kind: view.Command})
		}
		label = ""
	}
}
