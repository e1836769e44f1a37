package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/risk"
)

// DiffText renders a diff for a terminal of 80 columns. "+" marks what is new,
// and "-" what is gone.
func DiffText(d *Diff, style Style) string {
	p := &page{Style: style}
	verdict := string(d.New.Level)
	if d.Old.Level != d.New.Level {
		verdict = fmt.Sprintf("%s → %s", d.Old.Level, d.New.Level)
	}
	p.line(span{bold, clip(printable.Line(d.New.Skill), 64) + "  "}, span{verdicts[d.New.Level].color, verdict}, span{plain, "  " + d.gist()})
	p.gap()
	if d.Old.Skill != d.New.Skill {
		p.entry(span{faint, "name"}, span{plain, fromTo(d.Old.Skill, d.New.Skill)})
	}
	p.entry(span{faint, "version"}, span{plain, fromTo(d.Old.id(), d.New.id())})
	p.entry(span{faint, "risk"}, span{plain, fromTo(d.Old.score(), d.New.score())})
	p.entry(span{faint, "needs"}, span{plain, fromTo(d.Old.Recommended, d.New.Recommended)})
	p.changedFiles(d.Files, 6)
	p.list("unchecked", d.New.Unverifiable, 3)
	p.gap()
	p.differences(d, true)
	p.gap()
	p.list("note", d.caveats(), 4)
	return strings.TrimRight(p.b.String(), "\n") + "\n"
}

func (p *page) changedFiles(changes []FileChange, limit int) {
	var files []string
	for _, c := range changes {
		files = append(files, c.Path+" ("+c.Kind+")")
	}
	p.list("changed", files, limit)
}

func (d *Diff) gist() string {
	switch {
	case len(d.Findings.Added) > 0:
		return printable.Count(len(d.Findings.Added), "new finding")
	case len(d.Capabilities.Added)+len(d.Dependencies.Added) > 0:
		return "it can do more than before"
	case d.New.Level == risk.Unverifiable:
		return verdicts[risk.Unverifiable].text
	case d.Old.Digest == d.New.Digest:
		return "the same bytes"
	}
	return "changed, with nothing new found"
}

// caveats name what, besides the skill, may have made the two sides differ.
func (d *Diff) caveats() (notes []string) {
	if d.Files == nil && d.Old.Digest != d.New.Digest {
		notes = append(notes, "a saved report cannot tell which files changed")
	}
	if d.Old.Ran != d.New.Ran {
		notes = append(notes, "only one was run: that counts in its verdict, and not in the lists")
	}
	if d.Old.Trusted != d.New.Trusted {
		notes = append(notes, "only one is taken as your own, which bears on what it needs")
	}
	if d.Old.Strict != d.New.Strict {
		notes = append(notes, "only one was judged with --strict")
	}
	if d.Old.Depth == Quick || d.New.Depth == Quick {
		notes = append(notes, "quick: only SKILL.md, scripts and manifests were read")
	}
	return notes
}

func fromTo(old, next string) string {
	if old == next {
		return next + ", as before"
	}
	return old + " → " + next
}

func (v Version) id() string {
	if v.Commit != "" {
		return fmt.Sprintf("commit %.10s", v.Commit)
	}
	return fmt.Sprintf("%.17s", v.Digest)
}

func (v Version) score() string {
	if v.RiskScore == nil {
		return "no score"
	}
	return fmt.Sprint(*v.RiskScore)
}

// differences writes what is new and, if asked, what is gone.
func (p *page) differences(d *Diff, withGone bool) {
	rows := func(label string, added, gone []string) {
		marked := func(mark string, c color, items []string, limit int) {
			shown, hidden := head(items, limit, p.Verbose)
			for _, item := range shown {
				p.row(label, span{c, mark + printable.Line(item)}, span{}, textWidth)
				label = ""
			}
			p.andMore(hidden)
		}
		marked("+ ", yellow, added, 4)
		if withGone {
			marked("- ", faint, gone, 2)
		}
	}
	added, gone := byGroup(d.Capabilities.Added), byGroup(d.Capabilities.Gone)
	for _, group := range groups {
		rows(group, added[group], gone[group])
	}
	if withGone { // a brief list has them under "network" already
		rows("hosts", d.Hosts.Added, d.Hosts.Gone)
	}
	rows("packages", d.Dependencies.Added, d.Dependencies.Gone)
	if withGone {
		p.gap()
	}
	for _, f := range d.Findings.Added {
		p.entry(span{severityColors[f.Severity], string(f.Severity)}, span{plain, "+ " + f.Message})
		p.entry(span{}, span{faint, place(f)})
	}
	var fixed []string
	for _, f := range d.Findings.Gone {
		fixed = append(fixed, f.Message)
	}
	rows("findings", nil, fixed)
}

// byGroup words facts so that a cut list keeps what matters: secrets first, and what is routine last.
func byGroup(facts []behavior.Fact) map[string][]string {
	rank := func(f behavior.Fact) int {
		switch {
		case behavior.KindOfPath(f.Target) == behavior.Secret:
			return 0
		case f.Routine:
			return 2
		}
		return 1
	}
	texts := map[string][]string{}
	for _, f := range slices.SortedStableFunc(slices.Values(facts), func(a, b behavior.Fact) int { return rank(a) - rank(b) }) {
		group, text := describe(f)
		texts[group] = append(texts[group], text)
	}
	return texts
}
