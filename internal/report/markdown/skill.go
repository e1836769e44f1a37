package markdown

import (
	"strings"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

func result(passed bool) markup {
	if passed {
		return "passed"
	}
	return "**failed**"
}

func headline(r *report.Report, passed bool) markup {
	gist := prose(r.Gist())
	if passed && r.Decision.Level != risk.Safe && r.Verification == nil {
		gist += " (accepted)"
	}
	return code(r.Heading()) + " is " + prose(string(r.Decision.Level)) + ": " + gist + "\n\n"
}

// answer writes the reasons for the result.
func (p *page) answer(r *report.Report) {
	var lines []markup
	for _, about := range r.Particulars() {
		lines = append(lines, "- **"+prose(about.Label)+":** "+prose(about.Text)+"\n")
	}
	p.write(join(lines[:min(len(lines), 20)], "") + "\n")
	p.findings(r)
	if r.Verification != nil {
		p.verification(r.Verification)
	}
	p.list("Changed files", each(r.ChangedFiles(), func(c report.FileChange) markup { return code(c.Path) + " " + prose(c.Kind) }))
	if d := r.Difference(); d != nil {
		added, gone := d.Listed()
		p.list("New in this version", each(added, prose))
		p.list("Gone", each(append(gone, each(d.Findings.Gone, func(f risk.Finding) string { return "finding: " + f.Message })...), prose))
	}
	p.list("Suppressed", each(r.Decision.Suppressed, func(s risk.Suppressed) markup {
		return join([]markup{prose(s.Message), code(report.Locate(s.File, s.Line)), code(s.Rule), "reason: " + prose(s.Reason)}, "; ")
	}))
}

func (p *page) findings(r *report.Report) {
	d := r.Difference()
	p.table(each(r.Decision.Findings, func(f risk.Finding) markup {
		severity, place := prose(string(f.Severity)), code(report.Locate(f.File, f.Line))
		if d != nil && d.Brings(f) {
			severity += ", new"
		}
		if f.Step != nil {
			place = join([]markup{place, "step " + number(*f.Step+1)}, ", ")
		}
		message := prose(f.Message)
		if f.Confidence != risk.ConfidenceHigh {
			message += " " + prose("("+string(f.Confidence)+" confidence)")
		}
		return row(severity, message, place, code(f.Rule))
	}), "Severity", "Finding", "Where", "Rule")
	p.list("Worse together", each(r.Decision.Chains, func(c risk.Chain) markup { return prose(c.Description) }))
}

func (p *page) verification(v *report.Verification) {
	var unmet, rest []markup
	for _, c := range v.Cases {
		switch {
		case c.Unmet():
			unmet = append(unmet, row(result(false), prose(c.Name), prose(strings.Join(c.Failures, "; "))))
		case c.Passed:
			rest = append(rest, row(result(true), prose(c.Name), ""))
		default:
			rest = append(rest, row("not run", prose(c.Name), ""))
		}
	}
	p.table(append(unmet, rest...), "Result", "Case", "Not met")
	p.table(each(v.Problems, func(problem report.Problem) markup {
		weight := markup("warning")
		if problem.Fails {
			weight = "**error**"
		}
		return row(weight, prose(problem.Message), code(report.Locate(problem.File, problem.Line)), prose(problem.Fix), code(problem.Check))
	}), "Weight", "Problem", "Where", "Fix", "Check")
	added, gone := markup("Not in the baseline"), markup("In the baseline, and no longer seen")
	if v.Baseline.State == "updated" {
		added, gone = "Added to the baseline", "Removed from the baseline"
	}
	p.list(added, each(v.Baseline.New, prose))
	p.list(gone, each(v.Baseline.Gone, prose))
}

// evidence writes, folded, what a reviewer opens to check the answer.
func (p *page) evidence(r *report.Report) {
	p.fold("Evidence", func(p *page) {
		var rows []markup
		for _, f := range r.Decision.Findings {
			if quoted := join([]markup{code(r.Run.Excerpt(f)), code(r.Run.Cause(f.Call))}, ", from "); quoted != "" {
				rows = append(rows, row(code(f.Rule), quoted))
			}
		}
		p.table(rows, "Rule", "Excerpt")
	})
	p.fold("What it does", func(p *page) { p.behaviors(r) })
	if r.Run != nil {
		p.fold(count(len(r.Run.Steps), "step"), func(p *page) { p.steps(r.Run.Steps) })
	}
	p.fold("Why it needs its sandbox", func(p *page) { p.list("Reasons", each(r.Isolation.Reasons, prose)) })
	p.fold("Radar, scorecard and vetting", func(p *page) { p.views(r.Views) })
}

// behaviors writes predicted beside observed: surprises first, and nothing routine.
func (p *page) behaviors(r *report.Report) {
	var surprises, expected []markup
	seen := map[string]bool{}
	unseen := markup("not run")
	if r.Run != nil && len(r.Run.Attempts) > 0 {
		unseen = "no"
		for _, b := range r.Run.Behaviors {
			text := report.Phrase(b.Fact)
			switch seen[text] = true; {
			case !b.Predicted:
				surprises = append(surprises, row(prose(text), "**no**", "step "+number(b.Step+1)))
			case !b.Routine:
				expected = append(expected, row(prose(text), "yes", "step "+number(b.Step+1)))
			}
		}
	}
	predicted := r.Predicted
	if unseen == "no" {
		predicted = r.Run.Coverage.Unseen
	}
	for _, f := range predicted {
		if text := report.Phrase(f); !f.Routine && !seen[text] {
			expected = append(expected, row(prose(text), "yes", unseen))
		}
	}
	p.table(append(surprises, expected...), "Behaviour", "Predicted", "Observed")
}

func (p *page) steps(steps []report.Step) {
	var rows, output []markup
	for i, s := range steps {
		rows = append(rows, row(number(i+1), code(s.Command), join([]markup{prose(string(s.Status)), prose(s.Reason)}, ": ")))
		if s.Status != report.Completed && strings.TrimSpace(s.Stderr) != "" {
			output = append(output, "Standard error of step "+number(i+1)+":\n\n"+block(s.Stderr, 8))
		}
	}
	p.table(rows, "Step", "Command", "Status")
	p.several("", output)
	for i, s := range steps {
		if t := s.Transcript; t != nil {
			p.table(each(t.Entries, func(e report.Entry) markup {
				said := code(e.Text)
				if e.Role == report.ToolCall {
					said = join([]markup{prose(e.Tool), said}, " ")
				}
				return row(number(int(e.At)), prose(t.Speaker(e)), said)
			}), "At, ms", "From", "Transcript of step "+number(i+1))
		}
	}
}

func (p *page) views(v risk.Views) {
	p.write("- **radar:** " + prose(v.Radar.Level) + ", " + number(v.Radar.Total) + " of 100\n" +
		"- **scorecard:** " + prose(v.Scorecard.Rating) + "\n- **vetting:** " + prose(v.Vetting.Verdict) + "\n\n")
	p.table(each(v.Scorecard.Dimensions, func(d risk.Dimension) markup {
		return row(prose(d.Name), number(d.Score)+" of 5", prose(d.Evidence))
	}), "Dimension", "Risk", "Evidence")
}

type item interface {
	string | risk.Finding | risk.Suppressed | risk.Chain | risk.Dimension | report.Problem | report.FileChange | report.Entry
}

func each[T item, S ~string](items []T, word func(T) S) (lines []S) {
	for _, item := range items {
		lines = append(lines, word(item))
	}
	return lines
}
