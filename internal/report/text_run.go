package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
)

// outcome writes what the run added to reading, and how much of the skill ran.
func (p *page) outcome(r *Report) {
	run := r.Run
	label := span{faint, "outcome"}
	switch run.Outcome {
	case NothingToRun:
		p.entry(label, span{plain, "nothing to run: the skill is instructions for an agent, and was only read"})
		p.more(span{plain, "to watch an agent follow them, add --with claude or --with codex"})
		return
	case Escalated:
		p.entry(label, span{yellow, "escalated: " + strings.Join(raises(r), ", ")})
	case Incomplete:
		p.entry(label, span{red, "incomplete: evidence was lost"})
	case Partial:
		p.entry(label, span{plain, "partial: nothing worse was seen, but not all of it ran"})
	case Confirmed:
		p.entry(label, span{green, "confirmed: running it showed nothing worse"})
	}

	var ran []string
	if c := run.Coverage; c.Scripts > 0 {
		ran = append(ran, fmt.Sprintf("%d of %s exercised", c.Exercised, printable.Count(c.Scripts, "script")))
	}
	completed, stoodIn, planned := 0, 0, 0
	for _, s := range run.Steps {
		if s.Status != Skipped {
			planned++
		}
		if s.Status == Completed {
			completed++
		}
		if s.Status == StoodIn {
			stoodIn++
		}
	}
	ran = append(ran, fmt.Sprintf("%d of %s completed", completed, printable.Count(planned, "step")))
	if stoodIn > 0 {
		ran = append(ran, fmt.Sprintf("%d against stand-ins", stoodIn))
	}
	p.entry(span{}, span{plain, strings.Join(ran, ", ")})

	label.text = "ran in"
	for _, a := range run.Attempts {
		where := fmt.Sprintf("%s, %s, %.1f s", a.Sandbox, a.Probe, float64(a.Millis)/1000)
		if a.Conditions != "" {
			where += ", with " + a.Conditions
		}
		if a.Why != "" {
			where += "; " + a.Why
		}
		p.entry(label, span{plain, where})
		label.text = "then in"
	}
	if run.Overridden {
		p.more(span{yellow, "a weaker sandbox than recommended, by your choice"})
	}
	p.agent(run)
}

func raises(r *Report) []string {
	var raised []string
	if before := r.Run.Before.Isolation; before != r.Isolation.Level {
		raised = append(raised, fmt.Sprintf("%s → %s", before, r.Isolation.Level))
	}
	if before := r.Run.Before.Level; before != r.Decision.Level {
		raised = append(raised, fmt.Sprintf("%s → %s", before, r.Decision.Level))
	}
	if len(raised) == 0 {
		return []string{"running it proved what reading suspected"}
	}
	return raised
}

// requests writes what was sent to hosts, each kind of request once.
func (p *page) requests(run *Run) {
	var lines []string
	for _, a := range run.Attempts {
		for _, r := range a.Requests {
			line := fmt.Sprintf("%s %s:%d", r.Protocol, r.Host, r.Port)
			if r.Method != "" {
				path, _, _ := strings.Cut(r.Path, "?")
				line = r.Method + " " + r.Host + clip(path, 40)
			}
			switch {
			case r.Relayed:
				line += " (relayed)"
			case r.Refused != "":
				line += " (not relayed: " + r.Refused + ")"
			}
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	p.list("requests", lines, 3)
}

// unseen writes the predictions that no step bore out. Reading still counts them.
func (p *page) unseen(c Coverage) {
	if !p.Verbose {
		return
	}
	var lines []string
	for _, f := range c.Unseen {
		_, text := describe(f)
		lines = append(lines, text)
	}
	p.list("not seen", lines, 0)
}

// system writes what the steps did to the sandbox's system.
func (p *page) system(steps []Step) {
	var changes []string
	for _, s := range steps {
		for _, c := range s.System {
			changes = append(changes, fmt.Sprintf("%s %s %s", c.Change, c.Kind, c.Name))
		}
	}
	p.list("changed", changes, 6)
}

// steps writes the steps that need a look; a verbose page has them all.
func (p *page) steps(steps []Step) {
	var notable []int
	for i, s := range steps {
		if p.Verbose || s.Kind == "exec" || s.Prompt != "" || s.Status != Completed || len(s.Left) > 0 {
			notable = append(notable, i)
		}
	}
	shown, hidden := head(notable, 3, p.Verbose)
	for _, i := range shown {
		p.step(i+1, steps[i])
	}
	p.andMore(hidden)
}

func (p *page) step(number int, s Step) {
	first, rest, several := strings.Cut(strings.TrimSpace(s.Command), "\n")
	command := append([]string{printable.Line(first)}, printable.Lines(rest)...)
	if !p.Verbose {
		if command = command[:1]; several {
			command[0] += " …"
		}
		command[0] = clip(command[0], textWidth)
	}
	p.entry(span{faint, fmt.Sprintf("step %d", number)}, span{plain, command[0]})
	for _, line := range command[1:] {
		p.more(span{plain, line})
	}

	status := span{plain, string(s.Status)}
	if s.Reason != "" {
		status.text += ": " + s.Reason
	}
	if s.Status != Completed && s.Status != Skipped {
		status.color = yellow
	}
	p.more(status)

	stdout, stderr := printable.Lines(s.Stdout), printable.Lines(strings.TrimSpace(s.Stderr))
	if s.Transcript != nil {
		p.transcript(s.Transcript, s.Stdout)
		if stdout = nil; s.Status == Completed && !p.Verbose {
			stderr = nil // an agent logs its progress there
		}
	}
	output := slices.Concat(stdout, stderr)
	if !p.Verbose && s.Kind != "exec" {
		output = stderr[max(len(stderr)-1, 0):] // a program's last words name its trouble
	}
	for _, line := range output {
		p.more(span{faint, "| " + line})
	}
	for _, left := range s.Left {
		p.more(span{yellow, "left running: " + left})
	}
	if p.Verbose || s.Kind == "exec" {
		for _, c := range s.Changes {
			p.more(span{plain, c.Kind + " " + c.Path})
		}
	}
}
