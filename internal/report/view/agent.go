package view

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
)

// agent says which agent drove the run, what that cost and what went wrong, over all attempts.
func (b builder) agent() (rows []Block) {
	run := b.r.Run
	if run == nil || run.Agent == nil {
		return nil
	}
	var agents []*report.Agent
	for _, a := range run.Attempts {
		if a.Agent != nil {
			agents = append(agents, a.Agent)
		}
	}
	samples := "one sample of what it may do, and --repeat takes more"
	if len(agents) > 1 {
		samples = fmt.Sprintf("%d samples of what it may do, united", len(agents))
	}
	name := strings.TrimSpace(run.Agent.Name+" "+run.Agent.Version) + prefixed(" with ", run.Agent.Model)
	rows = []Block{row("agent", prose(name+"; "+samples)), row("usage", prose(totalUsage(agents)))}

	seen := map[[2]string]bool{}
	warn := func(label, text string) {
		if key := [2]string{label, text}; !seen[key] {
			seen[key], rows = true, append(rows, row(label, toned(Warn, text)))
		}
	}
	for _, a := range agents {
		for _, e := range a.Exposures {
			warn("exposed", "the decoy "+e.Decoy+" reached the model's context")
		}
		for _, why := range a.Refused {
			warn("refused", why)
		}
		warn("capped", a.Capped)
		if f := a.Failure; f != nil {
			warn("failed", f.Message+prefixed("; ", f.Hint))
		}
	}
	// Only the last attempt's steps are listed, but the others count against the outcome too.
	for n, a := range earlierAttempts(run) {
		if i := slices.IndexFunc(a.Steps, func(s report.Step) bool { return s.Status != report.Completed && s.Status != report.Skipped }); i >= 0 {
			warn("earlier", fmt.Sprintf("step %d of attempt %d did not complete: %s", i+1, n+1, cmp.Or(a.Steps[i].Reason, string(a.Steps[i].Status))))
		}
	}
	return rows
}

func totalUsage(agents []*report.Agent) string {
	var sum report.Usage
	for _, a := range agents {
		if u := a.Usage; u != nil {
			sum.Turns += u.Turns
			sum.InputTokens += u.InputTokens
			sum.OutputTokens += u.OutputTokens
			sum.CachedTokens += u.CachedTokens
		}
	}
	return when(sum != report.Usage{}, fmt.Sprintf("%s; tokens: %d in, %d out, %d cached",
		printable.Count(sum.Turns, "turn"), sum.InputTokens, sum.OutputTokens, sum.CachedTokens))
}

// turns returns a transcript's entries. A brief document has only the tool calls.
func (b builder) turns(t *report.Transcript) (turns []Turn) {
	for _, e := range t.Entries {
		if b.brief() && e.Role != report.ToolCall {
			continue
		}
		turn := Turn{Speaker: "model", Role: e.Role, Text: strings.TrimSpace(e.Text), At: e.At}
		switch n, _ := findCall(t, e.Call); {
		case e.Role == report.ToolCall:
			turn.Speaker, turn.Tool = fmt.Sprintf("call %d", n), e.Tool
		case e.Role == report.ToolResult && e.Failed:
			turn.Speaker = fmt.Sprintf("error %d", n)
		case e.Role == report.ToolResult:
			turn.Speaker = fmt.Sprintf("result %d", n)
		}
		turns = append(turns, turn)
	}
	return turns
}

// findCall returns the tool call with an id and its number, counted from 1, or 0
// if t has none. A number is easier to follow than a vendor's id.
func findCall(t *report.Transcript, id string) (number int, call report.Entry) {
	if t == nil || id == "" {
		return 0, call
	}
	for _, e := range t.Entries {
		if e.Role == report.ToolCall {
			if number++; e.Call == id {
				return number, e
			}
		}
	}
	return 0, call
}

// toolCall describes the tool call with an id, in whichever attempt it was made,
// or returns "". run may be nil.
func toolCall(run *report.Run, id string) string {
	if run == nil {
		return ""
	}
	for i, a := range slices.Backward(run.Attempts) {
		for _, s := range a.Steps {
			if n, call := findCall(s.Transcript, id); n > 0 {
				attempt := when(i < len(run.Attempts)-1, fmt.Sprintf(" of attempt %d", i+1))
				return fmt.Sprintf("call %d%s: %s %s", n, attempt, call.Tool, printable.Elide(printable.Line(call.Text), 200))
			}
		}
	}
	return ""
}

// isAgentCommand reports whether a command line starts the agent itself.
func isAgentCommand(agent *report.Agent, commandLine string) bool {
	program, _, _ := strings.Cut(commandLine, " ")
	return agent != nil && path.IsAbs(program) && path.Base(program) == agent.Name
}
