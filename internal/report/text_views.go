package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/risk"
)

// orange is from the 256-colour palette, as the basic eight have none.
const orange color = "1;38;5;208"

// views writes the named views: radar, scorecard, vetting or all.
func (p *page) views(v risk.Views, which []string) {
	wanted := func(name string) bool { return slices.Contains(which, name) || slices.Contains(which, "all") }
	if wanted("radar") {
		p.radar(v.Radar)
	}
	if wanted("scorecard") {
		p.scorecard(v.Scorecard)
	}
	if wanted("vetting") {
		p.vetting(v.Vetting)
	}
}

// ratingColors colours the words in which the views conclude.
var ratingColors = map[string]color{
	"safe": green, "low": green, "none": green, "transparent": green,
	"medium": yellow, "caution": yellow, "opaque": yellow,
	"high": red, "unsafe": red,
}

func (p *page) viewTitle(name, rating, rest string) {
	p.gap()
	p.line(span{bold, name + "  "}, span{ratingColors[strings.ToLower(rating)], strings.ToUpper(rating)}, span{plain, "  " + rest})
	p.gap()
}

func (p *page) radar(r risk.Radar) {
	p.viewTitle("radar", r.Level, fmt.Sprintf("%d of 100", r.Total))
	p.bar("network", r.Network, 50, "")
	p.list("", r.Alerts, 5)

	switch {
	case r.NotChecked == "":
		p.bar("vulnerabilities", r.Vulnerabilities, 25, "")
	case r.Vulnerabilities > 0:
		p.bar("vulnerabilities", r.Vulnerabilities, 25, ", or more")
	default:
		p.line(span{plain, "  " + pad("vulnerabilities", barLabelWidth)}, span{yellow, "not checked"})
	}
	p.list("", described(r.Advisories, advisoryLine), 5)
	if r.NotChecked != "" {
		p.entry(span{}, span{plain, r.NotChecked})
	}

	p.bar("permissions", r.Permissions, 50, "")
	p.entry(span{}, span{plain, r.Permission})
	p.gap()

	meant := slices.DeleteFunc(slices.Clone(r.Dependencies), func(d risk.Dependency) bool { return d.Mentioned && !p.Verbose })
	packages := described(meant, dependencyLine)
	if n := len(r.Dependencies) - len(meant); n > 0 && len(meant) == 0 {
		packages = []string{fmt.Sprintf("none installed; %d only mentioned (--verbose)", n)}
	}
	p.list("packages", orNone(packages, "none"), 5)
	p.entry(span{faint, "advice"}, span{bold, r.Advice})
	p.gap()
}

const (
	barLabelWidth = 17
	barWidth      = 25
)

// bar shows points by length, by number and by colour.
func (p *page) bar(label string, points, of int, note string) {
	filled := (points*barWidth + of - 1) / of
	p.line(span{plain, "  " + pad(label, barLabelWidth)}, span{barColor(points, of), strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)},
		span{plain, fmt.Sprintf("  %2d of %d%s", points, of, note)})
}

func barColor(points, of int) color {
	switch percent := 100 * points / of; {
	case percent < 20:
		return green
	case percent < 50:
		return yellow
	case percent < 80:
		return orange
	}
	return red
}

func advisoryLine(v risk.Advisory) string {
	kind := string(v.Severity)
	switch {
	case v.Possible:
		kind = "some versions are MALWARE"
	case v.Malware:
		kind = "MALWARE"
	}
	text := fmt.Sprintf("%s: %s, %s: %s", v.Dependency, kind, v.ID, v.Summary)
	if v.Fixed != "" {
		text += " (fixed in " + v.Fixed + ")"
	}
	if v.Dependency.Mentioned {
		text += " (only mentioned)"
	}
	return text
}

func dependencyLine(d risk.Dependency) string {
	pin := string(d.Pin)
	if d.Mentioned {
		pin += ", only mentioned"
	}
	return fmt.Sprintf("%s (%s, %s; %s)", d, d.Ecosystem, pin, position(d.File, d.Line))
}

func described[T risk.Advisory | risk.Dependency](items []T, describe func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, describe(item))
	}
	return lines
}

func orNone(items []string, none string) []string {
	if len(items) == 0 {
		return []string{none}
	}
	return items
}

var scoreColors = map[int]color{1: green, 2: green, 3: yellow, 4: orange, 5: red}

func (p *page) scorecard(c risk.Scorecard) {
	p.viewTitle("scorecard", c.Rating, fmt.Sprintf("average %.1f of 5", c.Average))
	for _, d := range c.Dimensions {
		p.entry(span{scoreColors[d.Score], fmt.Sprintf("%d of 5", d.Score)}, span{bold, d.Name})
		p.entry(span{}, span{plain, d.Evidence})
		if d.Advice != "" {
			p.entry(span{}, span{faint, "advice: " + d.Advice})
		}
	}
	p.gap()
	p.list("triggers", orNone(c.Triggers, "None"), len(c.Triggers))
	p.inline("files", c.Files)
	p.inline("tools", c.Tools)
	p.inline("outside", c.References)
	p.list("maps to", c.Frameworks, len(c.Frameworks))
	p.gap()
}

// inline writes short items one after another beside a label.
func (p *page) inline(label string, items []string) {
	shown, hidden := head(orNone(items, "none"), 12, p.Verbose)
	p.entry(span{faint, label}, span{plain, strings.Join(shown, ", ")})
	p.andMore(hidden)
}

func (p *page) vetting(v risk.Vetting) {
	p.viewTitle("vetting", v.Verdict, "")
	purpose := v.Purpose
	if r := []rune(purpose); len(r) > 3*textWidth && !p.Verbose {
		purpose = string(r[:3*textWidth]) + "…"
	}
	p.entry(span{faint, "purpose"}, span{plain, purpose})
	p.inline("can", v.Capabilities)
	for _, row := range [][3]string{
		{"install", string(v.InstallRisk), v.InstallEvidence},
		{"run time", string(v.RuntimeRisk), v.RuntimeEvidence},
		{"trust", v.TrustDependency, v.TrustEvidence},
	} {
		p.entry(span{faint, row[0]}, span{ratingColors[row[1]], row[1]})
		p.entry(span{}, span{plain, row[2]})
	}
	p.list("warnings", orNone(v.Warnings, "none"), 5)
	p.list("advice", v.Recommendations, len(v.Recommendations))
	p.gap()
}
