package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/risk"
)

// A Document gathers the answers of one command, and renders them as a whole.
type Document interface {
	// Add takes a report. It passed if, by itself, it gives the exit code 0.
	Add(r *Report, passed bool)
	AddFailure(f *Failure)
	Render(w io.Writer) error
}

// The rest of this file is the wording that documents share with the text
// report. What it returns may hold a skill's text, and is not yet escaped.

// Heading names the subject of r.
func (r *Report) Heading() string { return r.title() }

// Gist is what the verdict means for the reader.
func (r *Report) Gist() string {
	switch {
	case r.Blocked != "":
		return "blocked by policy"
	case r.Installed != nil && r.Installed.State == Changed:
		return "changed since it was approved"
	case r.Verification != nil && r.Verification.Passed:
		return "verification passed"
	case r.Verification != nil:
		return "verification failed"
	case r.Compared != nil:
		return r.Compared.gist()
	}
	return meaning(r.Decision)
}

// meaning words a verdict. SAFE is not always for want of findings.
func meaning(d risk.Decision) string {
	found, suppressed := len(d.Findings), len(d.Suppressed)
	switch {
	case d.Level != risk.Safe || found+suppressed == 0:
		return verdicts[d.Level].text
	case found == 0:
		return "with " + printable.Count(suppressed, "suppressed finding")
	case suppressed == 0:
		return "with " + printable.Count(found, "finding") + ", not enough for a warning"
	}
	return fmt.Sprintf("with %s, and %d suppressed", printable.Count(found, "finding"), suppressed)
}

// Difference returns the comparison with an earlier version, if r has one.
func (r *Report) Difference() *Diff {
	switch {
	case r.Install != nil:
		return r.Install.Changes
	case r.Installed != nil:
		return r.Installed.Diff
	}
	return r.Compared
}

// ChangedFiles returns the files that differ from the earlier version, if they are known.
func (r *Report) ChangedFiles() []FileChange {
	if r.Installed != nil {
		return r.Installed.Changed
	}
	if d := r.Difference(); d != nil {
		return d.Files
	}
	return nil
}

// A Particular is one labelled line about a report.
type Particular struct{ Label, Text string }

// Particulars returns what stands beside the verdict: the scores, what was and
// was not examined, and what the command did about it.
func (r *Report) Particulars() (all []Particular) {
	add := func(label string, texts ...string) {
		shown, hidden := head(texts, 3, false)
		if hidden > 0 {
			shown = append(slices.Clip(shown), fmt.Sprintf("and %d more", hidden))
		}
		if text := strings.Join(shown, "; "); text != "" {
			all = append(all, Particular{label, text})
		}
	}
	add("blocked", r.Blocked)
	add("unchecked", r.Unverifiable...)
	if v := r.Verification; v != nil {
		add("grade", v.Grade.inWords())
		add("baseline", v.Baseline.State)
		add("wrote", v.Wrote...)
	}
	if i := r.Install; i != nil {
		add("install", strings.TrimSuffix(string(i.Outcome)+": "+i.Reason, ": "))
		add("to go on", strings.Join(i.Needs, " "))
		for _, t := range i.Targets {
			if i.Outcome == Added || i.Outcome == UpToDate {
				add("at", t.Dir)
			}
		}
	}
	if in := r.Installed; in != nil {
		add("state", string(in.State))
		add("at", in.Paths...)
	}
	if d := r.Difference(); d != nil {
		add("verdict", fromTo(string(d.Old.Level), string(d.New.Level)))
		add("version", fromTo(d.Old.id(), d.New.id()))
		add("note", d.caveats()...)
	}
	add("risk", r.riskInWords())
	add("needs", fmt.Sprintf("%s (isolation %s)", r.Isolation.Recommended, r.Isolation.Level))
	add("outcome", r.outcomeInWords())
	all = append(all, r.Run.AgentAccount()...)
	if r.Run != nil {
		if r.Run.Overridden {
			add("sandbox", "weaker than recommended, by your choice")
		}
		add("note", r.Run.Notices...)
	}
	if r.Depth == Quick {
		add("depth", "quick: only SKILL.md, scripts and manifests were read")
	}
	add("not read", r.NotRead...)
	add("source", r.Source)
	add("commit", r.Commit)
	add("digest", r.Digest)
	return all
}

func (r *Report) riskInWords() string {
	text := "no score"
	if s := r.Decision.RiskScore; s != nil {
		text = fmt.Sprintf("%d of 100", *s)
	}
	if r.Strict {
		text += ", strict"
	}
	if r.Decision.Reason != "" && len(r.Unverifiable) == 0 {
		text += "; " + r.Decision.Reason
	}
	return text
}

func (r *Report) outcomeInWords() string {
	run := r.Run
	switch {
	case run == nil:
		return "read, not run"
	case run.Outcome == NothingToRun:
		return "nothing to run, so it was only read"
	}
	text := string(run.Outcome)
	if run.Outcome == Escalated {
		text += ": " + strings.Join(raises(r), ", ")
	}
	if c := run.Coverage; c.Scripts > 0 {
		text += fmt.Sprintf("; %d of %s exercised", c.Exercised, printable.Count(c.Scripts, "script"))
	}
	return fmt.Sprintf("%s; ran in %s, watched by %s", text, run.Sandbox, run.Probe)
}

func (g Grade) inWords() string {
	var areas []string
	for _, a := range g.Areas {
		if a.Score == nil {
			areas = append(areas, string(a.Area)+" not measured")
		} else {
			areas = append(areas, fmt.Sprintf("%s %d", a.Area, *a.Score))
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%s, %d of 100: %s", g.Letter, g.Score, strings.Join(areas, ", ")), ": ")
}

// Phrase words a fact, such as "read ./notes.md".
func Phrase(f behavior.Fact) string {
	_, text := describe(f)
	return text
}

// Locate spells a place in a skill, such as "SKILL.md:3".
func Locate(file string, line int) string { return position(file, line) }

// Listed words what is new and what is gone, but for the findings.
func (d *Diff) Listed() (added, gone []string) {
	list := func(facts []behavior.Fact, packages []string) (lines []string) {
		texts := byGroup(facts)
		for _, group := range groups {
			lines = append(lines, texts[group]...)
		}
		for _, name := range packages {
			lines = append(lines, "package "+name)
		}
		return lines
	}
	return list(d.Capabilities.Added, d.Dependencies.Added), list(d.Capabilities.Gone, d.Dependencies.Gone)
}

// Brings reports whether f is a finding that the old version did not have.
func (d *Diff) Brings(f risk.Finding) bool {
	return slices.ContainsFunc(d.Findings.Added, func(added risk.Finding) bool { return findingKey(added) == findingKey(f) })
}

// Unmet reports whether the case ran, or should have, and did not pass.
func (c Case) Unmet() bool { return !c.Passed && (c.Step != nil || len(c.Failures) > 0) }
