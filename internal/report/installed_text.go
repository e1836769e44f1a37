package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// An Inventory is the answer about what is installed.
type Inventory struct {
	Reports []*Report // as MergeCopies returns them
	Failed  int       // skills that could not be judged
	Home    string    // shown as ~
}

// screenful is how many skills get lines of their own, unless the page is verbose.
const screenful = 6

// Text renders the counts, the skills that need a look, and the rest in a line.
func (v Inventory) Text(style Style) string {
	p := &page{Style: style}
	if len(v.Reports)+v.Failed == 0 {
		p.line(span{bold, "no installed skills"})
		p.gap()
		p.entry(span{faint, "next"}, span{plain, "skilltest add <source> checks a skill and installs it; --root DIR searches another home, project or folder of skills"})
		return p.b.String()
	}
	v.counts(p)
	shown, rest := 0, map[string][]string{}
	for _, r := range v.Reports {
		level := r.Decision.Level
		quiet := level == risk.Safe || level == risk.Warning && r.Installed.WarningAccepted()
		switch {
		case p.Verbose, r.Installed.State == Changed && shown < 2*screenful,
			shown < screenful && (!quiet || r.Blocked != "" || len(v.Reports) <= screenful):
			shown++
			v.brief(p, r)
		case r.Installed.State == Changed:
			rest["changed"] = append(rest["changed"], r.Skill)
		case r.Blocked != "":
			rest["blocked"] = append(rest["blocked"], r.Skill)
		default:
			rest[string(level)] = append(rest[string(level)], r.Skill)
		}
	}
	p.gap()
	p.names(span{red, "changed"}, rest["changed"])
	p.names(span{red, "blocked"}, rest["blocked"])
	for _, level := range levelOrder {
		p.names(span{verdicts[level].color, string(level)}, rest[string(level)])
	}
	p.gap()
	p.entry(span{faint, "next"}, span{plain, "read, not run; skilltest installed NAME gives one skill's report"})
	if slices.ContainsFunc(v.Reports, func(r *Report) bool { return r.Installed.State != Approved && r.Decision.Level != risk.Critical }) {
		p.entry(span{}, span{plain, "--approve records what is there now, so that a change is noticed"})
	}
	return p.b.String()
}

func (v Inventory) counts(p *page) {
	levels, states, places, plugins := map[risk.Level]int{}, map[State]int{}, 0, 0
	for _, r := range v.Reports {
		levels[r.Decision.Level]++
		states[r.Installed.State]++
		places += len(r.Installed.Paths)
		if r.Kind == skill.KindPlugin {
			plugins++
		}
	}
	title := printable.Count(len(v.Reports)+v.Failed-plugins, "skill")
	if plugins > 0 {
		title += " and " + printable.Count(plugins, "plugin")
	}
	if places > len(v.Reports) {
		title += ", in " + printable.Count(places+v.Failed, "place")
	}
	var s Summary // of nothing, so it gives no shares
	var byLevel, byState []string
	for _, level := range levelOrder {
		byLevel = s.appendCount(byLevel, levels[level], string(level))
	}
	for _, state := range []State{Changed, Approved, Unrecorded} {
		byState = s.appendCount(byState, states[state], string(state))
	}
	p.line(span{bold, title + "  "}, span{plain, strings.Join(byState, ", ")})
	p.entry(span{faint, "verdicts"}, span{plain, strings.Join(s.appendCount(byLevel, v.Failed, "not judged"), ", ")})
	p.gap()
}

// brief writes a skill, where it is, and the main reason to look at it.
func (v Inventory) brief(p *page, r *Report) {
	in, level := r.Installed, r.Decision.Level
	name := clip(printable.Line(r.title()), 40) + "  "
	if in.State == Changed {
		p.gap()
		p.line(span{verdicts[level].color, pad(string(level), 11) + " "}, span{bold, name}, span{red, "changed since it was approved"})
		v.standing(p, r)
		p.gap()
		return
	}
	note := ""
	if others := len(in.Paths) - 1; others > 0 && !p.Verbose {
		note = fmt.Sprintf(" +%d", others)
	}
	if in.State == Approved {
		note += ", approved"
	}
	label, where := pad(string(level), 11)+" ", printable.Line(v.short(in.Paths[0]))
	if !p.Verbose {
		where = clip(where, max(pageWidth-width(label+name+note), 12))
	}
	p.line(span{verdicts[level].color, label}, span{bold, name}, span{faint, where + note})
	if p.Verbose {
		for _, path := range in.Paths[1:] {
			p.more(span{faint, v.short(path)})
		}
	}
	switch {
	case r.Blocked != "":
		p.more(span{red, r.Blocked})
	case level == risk.Unverifiable && len(r.Unverifiable) > 0:
		p.more(span{plain, r.Unverifiable[0]})
	case level != risk.Safe && len(r.Decision.Findings) > 0:
		p.more(span{plain, r.Decision.Findings[0].Message})
	}
}

// standing writes where a skill is, and what has changed since its approval.
func (v Inventory) standing(p *page, r *Report) {
	in := r.Installed
	var paths []string
	for _, path := range in.Paths {
		paths = append(paths, v.short(path))
	}
	p.list("at", paths, 2)
	if in.State != Changed {
		return
	}
	p.changedFiles(in.Changed, 3)
	if in.Accepted != r.Decision.Level {
		p.entry(span{faint, "verdict"}, span{plain, fromTo(string(in.Accepted), string(r.Decision.Level))})
	}
	p.differences(in.Diff, false)
}

// names writes one line that counts some skills, and names as many as fit.
func (p *page) names(label span, names []string) {
	if len(names) == 0 {
		return
	}
	label.text = pad(label.text, 11) + " "
	text := printable.Line(fmt.Sprintf("%d more: %s", len(names), strings.Join(names, ", ")))
	if room := pageWidth - width(label.text); width(text) > room {
		const cut = "… (--verbose)"
		text = string([]rune(text)[:room-width(cut)]) + cut
	}
	p.line(label, span{plain, text})
}

// Details renders each skill's whole report, after how it stands to its approval.
func (v Inventory) Details(style Style) string {
	var texts []string
	for _, r := range v.Reports {
		p, in := &page{Style: style}, r.Installed
		headline, rest, _ := strings.Cut(Text(r, style), "\n")
		switch day := in.Approved.Format(time.DateOnly); in.State {
		case Approved:
			p.entry(span{faint, "state"}, span{plain, "as it was approved on " + day})
		case Changed:
			top := &page{Style: style}
			top.line(span{bold, clip(printable.Line(r.title()), 64) + "  "}, span{red, "CHANGED"}, span{plain, "  now " + string(r.Decision.Level)})
			headline = strings.TrimSuffix(top.b.String(), "\n")
			p.entry(span{faint, "state"}, span{red, "changed since it was approved on " + day})
		case Unrecorded:
			p.entry(span{faint, "state"}, span{plain, "not recorded, so a change would go unnoticed (--approve)"})
		}
		if len(in.Agents) > 0 {
			p.entry(span{faint, "agents"}, span{plain, strings.Join(in.Agents, ", ")})
		}
		if in.Claimed != "" {
			p.entry(span{faint, "lock"}, span{plain, "says that it came from " + in.Claimed})
		}
		v.standing(p, r)
		texts = append(texts, headline+"\n\n"+p.b.String()+rest)
	}
	return strings.Join(texts, "\n")
}

func (v Inventory) short(path string) string {
	if rel, err := filepath.Rel(v.Home, path); err == nil && filepath.IsLocal(rel) {
		return filepath.Join("~", rel)
	}
	return path
}
