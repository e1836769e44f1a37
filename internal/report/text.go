package report

import (
	"fmt"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// Text renders a report for a terminal of 80 columns: the answer, then the
// evidence, then the next step.
func Text(r *Report, style Style) string {
	p := &page{Style: style}
	if r.Verification != nil {
		p.verified(r)
		return strings.TrimRight(p.b.String(), "\n") + "\n"
	}
	p.headline(r)
	p.gap()
	p.answers(r)
	p.gap()
	p.behaviors(r)
	p.gap()
	p.findings(r.Decision, r.Run)
	p.gap()
	p.suppressed(r.Decision.Suppressed)
	p.gap()
	if r.Run != nil {
		p.requests(r.Run)
		p.system(r.Run.Steps)
		p.unseen(r.Run.Coverage)
		p.gap()
		p.steps(r.Run.Steps)
		p.gap()
	}
	p.views(r.Views, p.Views)
	p.gap()
	p.footer(r)
	p.changes(r.Install)
	p.install(r.Install)
	return strings.TrimRight(p.b.String(), "\n") + "\n"
}

// verdicts is how each level is put to a reader.
var verdicts = map[risk.Level]span{
	risk.Safe:         {green, "nothing found, which is not proof of safety"},
	risk.Warning:      {yellow, "read the findings before you install"},
	risk.Unsafe:       {red, "do not install"},
	risk.Critical:     {red, "do not install"},
	risk.Unverifiable: {red, "it could not be checked in full"},
}

func (r *Report) title() string {
	if r.Kind == skill.KindPlugin {
		return r.Skill + " (plugin)"
	}
	return r.Skill
}

func (p *page) headline(r *Report) {
	name := clip(printable.Line(r.title()), 64)
	v := span{verdicts[r.Decision.Level].color, meaning(r.Decision)}
	if r.Blocked != "" {
		v = span{red, "blocked by policy"}
	}
	p.line(span{bold, name + "  "}, span{v.color, string(r.Decision.Level)}, span{plain, "  " + v.text})
}

// answers writes what the run came to, and the two scores with their reasons.
func (p *page) answers(r *Report) {
	if r.Run != nil {
		p.outcome(r)
	}
	score := "no score"
	if s := r.Decision.RiskScore; s != nil {
		score = fmt.Sprintf("%d of 100", *s)
	}
	if r.Strict {
		score += ", strict"
	}
	if n := r.Decision.Breakdown.TrustCredits; n > 0 {
		score += fmt.Sprintf(", with %d credits for a trusted owner", n)
	}
	if r.Decision.Reason != "" && len(r.Unverifiable) == 0 {
		score += "; " + r.Decision.Reason
	}
	p.entry(span{faint, "risk"}, span{plain, score})
	if r.Blocked != "" {
		p.entry(span{red, "blocked"}, span{plain, r.Blocked})
	}
	p.list("unchecked", r.Unverifiable, 3)

	iso := r.Isolation
	p.entry(span{faint, "needs"}, span{plain, fmt.Sprintf("%s (isolation %s, %s)", iso.Recommended, iso.Level, printable.Count(iso.Score, "point"))})
	reasons, hidden := head(iso.Reasons, 2, p.Verbose)
	for _, reason := range reasons {
		if !p.Verbose {
			reason = clip(printable.Line(reason), 2*textWidth)
		}
		p.entry(span{}, span{faint, reason})
	}
	p.andMore(hidden)
}

var severityColors = map[risk.Severity]color{
	risk.SeverityCritical: red,
	risk.SeverityHigh:     red,
	risk.SeverityMedium:   yellow,
}

func (p *page) findings(d risk.Decision, run *Run) {
	const limit = 5
	for i, f := range d.Findings {
		if !p.Verbose && (i == limit || f.Severity == risk.SeverityInfo) {
			p.andMore(len(d.Findings) - i)
			break
		}
		p.entry(span{severityColors[f.Severity], string(f.Severity)}, span{plain, f.Message})
		p.entry(span{}, span{faint, place(f)})
		if excerpt := run.Excerpt(f); excerpt != "" {
			p.more(span{faint, excerpt})
		}
		if cause := run.Cause(f.Call); cause != "" {
			p.more(span{faint, cause})
		}
	}
	for _, c := range d.Chains {
		p.entry(span{faint, "chain"}, span{plain, fmt.Sprintf("%s (+%d)", c.Description, c.Bonus)})
	}
}

func (p *page) suppressed(all []risk.Suppressed) {
	shown := all
	if !p.Verbose {
		shown = all[:min(len(all), 5)]
	}
	for _, s := range shown {
		reason := "reason: " + s.Reason
		if s.Expires != "" {
			reason += " (until " + s.Expires + ")"
		}
		p.entry(span{faint, string(s.Severity)}, span{plain, "suppressed: " + s.Message})
		p.entry(span{}, span{faint, place(s.Finding)})
		p.entry(span{}, span{faint, reason})
	}
	p.andMore(len(all) - len(shown))
}

// place says where a finding was made and by which rule.
func place(f risk.Finding) string {
	var parts []string
	if f.File != "" {
		parts = append(parts, position(f.File, f.Line))
	}
	if f.Step != nil {
		parts = append(parts, fmt.Sprintf("step %d", *f.Step+1))
	}
	if f.Confidence != risk.ConfidenceHigh {
		parts = append(parts, string(f.Confidence)+" confidence")
	}
	return strings.TrimSpace(strings.Join(parts, ", ") + " [" + f.Rule + "]")
}

func position(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// footer writes what the reader should know or do next.
func (p *page) footer(r *Report) {
	if r.Depth == Quick {
		p.entry(span{faint, "depth"}, span{yellow, "quick: only SKILL.md, scripts and manifests were read"})
	}
	p.list("not read", r.NotRead, 2)
	if r.Plugin != "" {
		p.entry(span{faint, "plugin"}, span{plain, "its hooks and servers are judged apart:"})
		p.command("skilltest " + r.Command + " --all " + r.pluginArg())
	}
	if r.Origin == skill.Local && r.Trusted {
		p.entry(span{faint, "origin"}, span{plain, "a local folder, taken as your own; if it is not, add --untrusted"})
	}
	p.list("config", r.ConfigFiles, 2)
	if p.Verbose {
		p.entry(span{faint, "digest"}, span{plain, r.Digest})
		p.list("read", r.Files, 0)
	}
	if r.Run == nil {
		p.entry(span{faint, "next"}, span{plain, "read, not run; to see what it does:"})
		p.command("skilltest run " + r.skillArgs())
		return
	}
	p.list("note", r.Run.Notices, 4)
	if r.Run.Kept != "" {
		p.entry(span{faint, "files"}, span{plain, r.Run.Kept})
	}
	if r.Run.Saved != "" {
		p.line(span{faint, "  " + pad("details", labelWidth)}, span{plain, "skilltest report " + shellWord(r.Run.Saved) + " --format html"})
	}
}
