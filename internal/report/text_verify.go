package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
)

// verified writes the report of verify: whether the skill passed, what to mend,
// and only on a verbose page all that the run showed.
func (p *page) verified(r *Report) {
	v := r.Verification
	p.line(span{bold, clip(printable.Line(r.title()), 48) + "  "}, v.answer(), span{plain, "  " + v.gradeText()})
	p.gap()
	p.tested(r)
	p.gap()
	p.problems(v.Problems)
	if p.Verbose || slices.ContainsFunc(v.Problems, func(p Problem) bool { return p.Check == "verdict" }) {
		p.findings(r.Decision, r.Run)
		p.gap()
	}
	p.suppressed(r.Decision.Suppressed)
	p.gap()
	if r.Run != nil && (p.Verbose || slices.ContainsFunc(r.Run.Steps, func(s Step) bool { return s.Kind == "exec" })) {
		p.behaviors(r)
		p.gap()
		p.requests(r.Run)
		p.system(r.Run.Steps)
		p.gap()
		p.steps(r.Run.Steps)
		p.gap()
	}
	p.views(r.Views, p.Views)
	p.gap()
	p.afterVerify(r)
}

func (v *Verification) answer() span {
	if v.Passed {
		return span{green, "PASS"}
	}
	return span{red, "FAIL"}
}

func (v *Verification) gradeText() string {
	text := fmt.Sprintf("grade %s (%d)", v.Grade.Letter, v.Grade.Score)
	failures := 0
	for _, p := range v.Problems {
		if p.Fails {
			failures++
		}
	}
	if failures > 0 {
		text += ", " + printable.Count(failures, "failure")
	}
	if warnings := len(v.Problems) - failures; warnings > 0 {
		text += ", " + printable.Count(warnings, "warning")
	}
	return text
}

// tested writes what the answer rests on.
func (p *page) tested(r *Report) {
	v := r.Verification
	verdict := string(r.Decision.Level)
	if s := r.Decision.RiskScore; s != nil {
		verdict += fmt.Sprintf(", risk %d of 100", *s)
	}
	if r.Strict {
		verdict += ", strict"
	}
	p.entry(span{faint, "verdict"}, span{plain, verdict + "; needs " + r.Isolation.Recommended})
	if r.Run == nil {
		p.entry(span{faint, "outcome"}, span{plain, "static: no step and no case was run"})
	} else {
		p.outcome(r)
	}
	if len(v.Cases) > 0 {
		passed := slices.DeleteFunc(slices.Clone(v.Cases), func(c Case) bool { return !c.Passed })
		p.entry(span{faint, "cases"}, span{plain, fmt.Sprintf("%d of %d passed", len(passed), len(v.Cases))})
	}
	for _, c := range v.Cases {
		if p.Verbose {
			p.more(span{plain, map[bool]string{true: "passed  ", false: "failed  "}[c.Passed] + c.Name})
		}
	}
	p.baseline(v.Baseline)

	var areas []string
	for _, a := range v.Grade.Areas {
		if a.Score != nil {
			areas = append(areas, fmt.Sprintf("%s %d", a.Area, *a.Score))
		}
	}
	p.entry(span{faint, "grade"}, span{plain, strings.Join(areas, ", ")})
}

func (p *page) baseline(b Baseline) {
	state := b.State
	if len(b.New)+len(b.Gone) > 0 {
		state += fmt.Sprintf(": %d new, %d gone", len(b.New), len(b.Gone))
	}
	p.entry(span{faint, "baseline"}, span{plain, state})
	if b.State != "updated" && !p.Verbose {
		return // the problems name them
	}
	// What is being accepted should be seen, and a host matters more than a file.
	var hosts, rest []string
	for _, entry := range b.New {
		if strings.HasPrefix(entry, "net.") {
			hosts = append(hosts, "+ "+entry)
		} else {
			rest = append(rest, "+ "+entry)
		}
	}
	for _, entry := range b.Gone {
		rest = append(rest, "- "+entry)
	}
	p.list("", append(hosts, rest...), 6)
}

func (p *page) problems(problems []Problem) {
	const mostFailures, mostWarnings = 20, 4
	failures, warnings, hidden := 0, 0, 0
	for _, problem := range problems {
		label := span{yellow, "warning"}
		if problem.Fails {
			label = span{red, "FAIL"}
			failures++
		} else {
			warnings++
		}
		if !p.Verbose && (problem.Fails && failures > mostFailures || warnings > mostWarnings) {
			hidden++
			continue
		}
		p.entry(label, span{plain, problem.Message})
		p.entry(span{}, span{faint, position(problem.File, problem.Line) + " [" + problem.Check + "]"})
		p.entry(span{}, span{plain, "fix: " + problem.Fix})
		p.gap()
	}
	p.andMore(hidden)
	p.gap()
}

func (p *page) afterVerify(r *Report) {
	v := r.Verification
	if r.Depth == Quick {
		p.entry(span{faint, "depth"}, span{yellow, "quick: only SKILL.md, scripts and manifests were read"})
	}
	p.list("config", r.ConfigFiles, 2)
	if r.Run != nil {
		p.list("note", r.Run.Notices, 4)
		if r.Run.Kept != "" {
			p.entry(span{faint, "files"}, span{plain, r.Run.Kept})
		}
		if r.Run.Saved != "" {
			p.entry(span{faint, "saved"}, span{plain, r.Run.Saved})
		}
	}
	p.list("wrote", v.Wrote, 2)
	switch {
	case v.Baseline.State == "updated":
		p.entry(span{faint, "next"}, span{plain, "commit it; from now on, what is not in it fails:"})
		p.command("skilltest verify " + r.skillArgs())
	case len(v.Wrote) > 0:
		p.entry(span{faint, "next"}, span{plain, "read the plan and edit it; then record the baseline:"})
		p.command("skilltest verify " + r.skillArgs() + " --update")
	}
}

// verifiedLine is a skill's line among several, with what it failed for.
func (p *page) verifiedLine(path string, r *Report) {
	v := r.Verification
	p.line(v.answer(), span{bold, "  " + clip(printable.Line(r.title()), 64) + "  "}, span{plain, v.gradeText() + "  "}, span{faint, path})
	p.list("wrote", v.Wrote, 2)
	if !v.Passed {
		p.problems(slices.DeleteFunc(slices.Clone(v.Problems), func(p Problem) bool { return !p.Fails }))
	}
}
