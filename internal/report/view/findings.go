package view

import (
	"fmt"
	"slices"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

// briefFindings is how many findings a brief document lists, and how many suppressed ones.
const briefFindings = 5

// behaviorAndFindings returns what the skill does and what was found. A brief
// document on a verification has them only where they explain its result.
func (b builder) behaviorAndFindings() []Section {
	behavior, findings := b.behavior(), b.findings()
	if v := b.r.Verification; v != nil && b.brief() {
		if !b.showsRun() {
			behavior = Section{}
		}
		if !slices.ContainsFunc(v.Problems, func(p report.Problem) bool { return p.Check == verdictCheck }) {
			findings = Section{}
		}
	}
	return []Section{behavior, findings, b.suppressed()}
}

func (b builder) findings() Section {
	d, diff := b.r.Decision, b.r.Difference()
	findings := List{Noun: "Finding"}
	for i, f := range d.Findings {
		if b.brief() && (i == briefFindings || f.Severity == risk.SeverityInfo) {
			findings.More = len(d.Findings) - i
			break
		}
		item := b.finding(f)
		if diff != nil && diff.IsNew(f) {
			item.Qualifiers = append(item.Qualifiers, "new")
		}
		item.Finding, item.Notes = &f, b.evidence(f)
		findings.Items = append(findings.Items, item)
	}
	chains := row("chain")
	for _, c := range d.Chains {
		chains.Values = append(chains.Values, prose(fmt.Sprintf("%s (+%d)", c.Description, c.Bonus)))
	}
	points := d.Breakdown
	return Section{ID: "findings", Title: "Findings", Blocks: []Block{
		findings, chains,
		b.from(Complete, rowIf(len(d.Findings) == 0, row("findings", toned(Faint, "none")))),
		b.from(Complete, rowIf(len(d.Findings) > 0, row("points", toned(Faint,
			fmt.Sprintf("findings %d, chains %d, credits for a trusted owner %d", points.FindingsSubtotal, points.ChainBonus, points.TrustCredits))))),
	}}
}

// finding returns the item for a finding, wherever it is listed.
func (b builder) finding(f risk.Finding) Item {
	return Item{
		Tag: string(f.Severity), Tone: Severity(f.Severity).Tone,
		Title: when(b.complete() && f.Title != f.Message, f.Title), Message: f.Message,
		Place: Place{f.File, f.Line, stepNumber(f.Step)},
		Qualifiers: nonBlank(
			when(b.complete(), string(f.Origin)),
			string(f.Grade),
			when(b.complete() || f.Confidence != risk.ConfidenceHigh, string(f.Confidence)+" confidence"),
		),
		Rule: f.Rule,
	}
}

// evidence returns the text that a finding was made from, and the agent's tool call that caused it.
func (b builder) evidence(f risk.Finding) []Value {
	call := toolCall(b.r.Run, f.Call)
	if call != "" && isAgentCommand(b.r.Run.Agent, f.Evidence) { // the call says more
		return []Value{excerpt(call)}
	}
	return present(excerpt(f.Evidence), excerpt(call))
}

func (b builder) suppressed() Section {
	all, more := limit(b.Options, b.r.Decision.Suppressed, briefFindings)
	list := List{Noun: "Finding", More: more}
	for _, s := range all {
		item := b.finding(s.Finding)
		item.Tone, item.Message, item.Suppressed = Faint, "suppressed: "+s.Message, &s
		if !b.brief() {
			item.Notes = b.evidence(s.Finding)
		}
		item.Notes = append(item.Notes, toned(Faint, "reason: "+s.Reason+when(s.Expires != "", " (until "+s.Expires+")")))
		list.Items = append(list.Items, item)
	}
	return Section{ID: "suppressed", Title: "Suppressed", Blocks: []Block{list}}
}
