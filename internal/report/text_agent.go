package report

import (
	"fmt"
	"slices"
	"strings"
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
	return account
}

func (a *Agent) title() string {
	title := strings.TrimSpace(a.Name + " " + a.Version)
	if a.Model != "" {
		title += ", " + a.Model
	}
	return title
}

func samples(n int) string {
	if n <= 1 {
		return "; one sample of what it may do (--repeat N unites several)"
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
	return fmt.Sprintf("%s; tokens: %d in, %d out, %d cached", count(sum.Turns, "turn"), sum.InputTokens, sum.OutputTokens, sum.CachedTokens)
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
	for _, a := range slices.Backward(r.Attempts) {
		for _, s := range a.Steps {
			if n := s.Transcript.Number(call); n > 0 {
				e := s.Transcript.Entries[slices.IndexFunc(s.Transcript.Entries, func(e Entry) bool { return e.Role == ToolCall && e.Call == call })]
				return fmt.Sprintf("call %d: %s %s", n, e.Tool, clip(e.Text, 200))
			}
		}
	}
	return ""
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

// transcript writes the tool calls of a task; a verbose page has all that was said.
func (p *page) transcript(t *Transcript) {
	if t == nil {
		return
	}
	var lines []span
	for _, e := range t.Entries {
		if e.Role == ToolCall {
			lines = append(lines, span{plain, t.Speaker(e) + ": " + e.Tool + " " + e.Text})
		} else if p.Verbose {
			lines = append(lines, span{faint, t.Speaker(e) + ": " + strings.TrimSpace(e.Text)})
		}
	}
	shown, hidden := head(lines, 4, p.Verbose)
	for _, line := range shown {
		p.more(line)
	}
	p.andMore(hidden)
}
