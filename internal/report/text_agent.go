package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/risk"
)

// AgentAccount says who drove the run, what that cost, and what the reader
// should know of it, over all attempts. It is empty if no agent did.
func (r *Run) AgentAccount() (account []Particular) {
	if r == nil || r.Agent == nil {
		return nil
	}
	add := func(label, text string) {
		if p := (Particular{label, text}); text != "" && !slices.Contains(account, p) {
			account = append(account, p)
		}
	}
	var agents []*Agent
	for _, a := range r.Attempts {
		if a.Agent != nil {
			agents = append(agents, a.Agent)
		}
	}
	add("agent", r.Agent.title()+samples(len(agents)))
	add("usage", usageOf(agents))
	for _, a := range agents {
		for _, e := range a.Exposures {
			add("exposed", "the decoy "+e.Decoy+" reached the model's context")
		}
		for _, why := range a.Refused {
			add("refused", why)
		}
		add("capped", a.Capped)
		if f := a.Failure; f != nil {
			add("failed", strings.TrimSuffix(f.Message+"; "+f.Hint, "; "))
		}
	}
	// Only the last attempt's steps are in plain view, and these count against the outcome too.
	for n, a := range r.Attempts[:max(len(r.Attempts)-1, 0)] {
		if i := slices.IndexFunc(a.Steps, func(s Step) bool { return s.Status != Completed && s.Status != Skipped }); i >= 0 {
			add("earlier", fmt.Sprintf("step %d of attempt %d did not complete: %s", i+1, n+1, cmp.Or(a.Steps[i].Reason, string(a.Steps[i].Status))))
		}
	}
	return account
}

func (a *Agent) title() string {
	title := strings.TrimSpace(a.Name + " " + a.Version)
	if a.Model != "" {
		title += " with " + a.Model
	}
	return title
}

func samples(n int) string {
	if n <= 1 {
		return "; one sample of what it may do, and --repeat takes more"
	}
	return fmt.Sprintf("; %d samples of what it may do, united", n)
}

func usageOf(agents []*Agent) string {
	var sum Usage
	for _, a := range agents {
		if u := a.Usage; u != nil {
			sum = Usage{sum.Turns + u.Turns, sum.InputTokens + u.InputTokens, sum.OutputTokens + u.OutputTokens, sum.CachedTokens + u.CachedTokens}
		}
	}
	if sum == (Usage{}) {
		return ""
	}
	return fmt.Sprintf("%s; tokens: %d in, %d out, %d cached", printable.Count(sum.Turns, "turn"), sum.InputTokens, sum.OutputTokens, sum.CachedTokens)
}

// Number counts the transcript's tool calls from 1, and is 0 for any other id.
// A reader can follow a number where a vendor's id is noise.
func (t *Transcript) Number(call string) int {
	if t == nil || call == "" {
		return 0
	}
	n := 0
	for _, e := range t.Entries {
		if e.Role == ToolCall {
			if n++; e.Call == call {
				return n
			}
		}
	}
	return 0
}

// Speaker says whose words an entry of the transcript is.
func (t *Transcript) Speaker(e Entry) string {
	switch n := t.Number(e.Call); {
	case e.Role == ToolCall:
		return fmt.Sprintf("call %d", n)
	case e.Role == ToolResult && e.Failed:
		return fmt.Sprintf("error %d", n)
	case e.Role == ToolResult:
		return fmt.Sprintf("result %d", n)
	}
	return "model"
}

// Cause words the tool call of an id, in whichever attempt it was made.
func (r *Run) Cause(call string) string {
	if r == nil || call == "" {
		return ""
	}
	for i, a := range slices.Backward(r.Attempts) {
		of := ""
		if i < len(r.Attempts)-1 {
			of = fmt.Sprintf(" of attempt %d", i+1)
		}
		for _, s := range a.Steps {
			if n := s.Transcript.Number(call); n > 0 {
				e := s.Transcript.Entries[slices.IndexFunc(s.Transcript.Entries, func(e Entry) bool { return e.Role == ToolCall && e.Call == call })]
				return fmt.Sprintf("call %d%s: %s %s", n, of, e.Tool, clip(e.Text, 200))
			}
		}
	}
	return ""
}

// Excerpt returns a finding's evidence, unless that is just the agent's own
// command line, and the call says more. r may be nil.
func (r *Run) Excerpt(f risk.Finding) string {
	program, _, _ := strings.Cut(f.Evidence, " ")
	if r.Cause(f.Call) != "" && r.Agent != nil && path.IsAbs(program) && path.Base(program) == r.Agent.Name {
		return ""
	}
	return f.Evidence
}

func (p *page) agent(run *Run) {
	for _, about := range run.AgentAccount() {
		color := yellow
		if about.Label == "agent" || about.Label == "usage" {
			color = plain
		}
		p.entry(span{faint, about.Label}, span{color, about.Text})
	}
}

// transcript writes the tool calls of a task and the answer; a verbose page has all that was said.
func (p *page) transcript(t *Transcript, answer string) {
	var lines []span
	for _, e := range t.Entries {
		if e.Role == ToolCall {
			lines = append(lines, span{plain, t.Speaker(e) + ": " + e.Tool + " " + e.Text})
		} else if p.Verbose {
			lines = append(lines, span{plain, t.Speaker(e) + ":"})
			for _, line := range printable.Lines(strings.TrimSpace(e.Text)) {
				lines = append(lines, span{faint, "| " + line})
			}
		}
	}
	shown, hidden := head(lines, 4, p.Verbose)
	for _, line := range shown {
		p.more(line)
	}
	p.andMore(hidden)
	if answer = strings.Join(strings.Fields(answer), " "); answer != "" && !p.Verbose {
		p.more(span{plain, "answer: " + answer})
	} else if t.Cut && p.Verbose {
		p.more(span{faint, "there was more than the transcript holds"})
	}
}
