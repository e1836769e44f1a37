package pipeline

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/agent"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/guest/session"
	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/observe"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/steps"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/skill"
)

// A agentTask is an agent's step while it runs.
type agentTask struct {
	before  modelproxy.Conversation
	scripts map[string][]string // the skill's that were started, and for which calls
}

// prepareAgentStep turns a command, whose folder and environment are set, into the agent's.
func (a *attempt) prepareAgentStep(s steps.Step, command *session.Step) {
	t := agent.Task{
		Prompt: s.Prompt, Skill: path.Base(a.world.SkillDir), Dir: a.world.SkillDir,
		Plugin: a.snapshot.Kind() == skill.KindPlugin, ModelOnly: isModelOnly(a.snapshot), Model: a.Agent.service.Model,
	}
	a.task = &agentTask{scripts: map[string][]string{}}
	driver := observe.Agent{AgentBaseline: a.Agent.adapter.Baseline, Dir: command.Dir, Ran: a.task.noteScript, Calls: func() []observe.Call { return nil }}
	if d := a.model; d != nil {
		t.URL, driver.Calls, a.task.before = d.BaseURL(), d.calls, d.Conversation()
		d.begin(a.world.Decoys, instructionsOf(a.snapshot))
	}
	// A agentTask is no script of the skill, though one of its files may hold it.
	a.observer.Begin(len(a.result.Steps), "")
	a.observer.BeginAgent(driver)
	launch := a.Agent.adapter.Start(a.Agent.program.Path, t)
	command.Argv, command.Env, command.Stdin = launch.Argv, overrideEnv(command.Env, launch.Env), launch.Stdin
}

func (t *agentTask) noteScript(script, call string) {
	if len(t.scripts) < maxCalls && !slices.Contains(t.scripts[script], call) {
		t.scripts[script] = append(t.scripts[script], call)
	}
}

// addToTimeline puts an event on the timeline, unless it is the agent's background activity.
func (a *attempt) addToTimeline(e probes.Event) {
	if a.observer.IsAgentBackground(e) {
		return
	}
	if a.task != nil && e.Op == probes.Exec && e.Errno == 0 && len(a.timeline.result.Processes) > 0 && a.timeline.indexOf(e.PID) == nil {
		a.timeline.event(probes.Event{Op: probes.Fork, PID: e.PID, PPID: a.timeline.result.Processes[0].PID}, time.Now()) // its own was left out
	}
	a.timeline.event(a.observer.Unwrapped(e), time.Now())
}

// finishAgentStep adds to the report of the ith step what the agent and its model did.
func (a *attempt) finishAgentStep(i int, step *report.Step) {
	t, h := a.task, &conversation{}
	step.Changes = a.withoutAgentFiles(i, step.Changes)
	if a.model != nil {
		h = a.model.end()
		c := a.model.Conversation()
		a.addUsage(t.before, c)
		a.addExposures(i, h.exposed)
		if len(h.calls) == maxCalls {
			a.lost = append(a.lost, fmt.Sprintf("step %d: the agent called more tools than can be followed", i+1))
		}
		a.correctAgentStatus(i, step, h, c, c.Usage.Turns > t.before.Usage.Turns)
		step.Stdout, step.Transcript = h.answer, a.transcribe(h)
	}
	for script, calls := range t.scripts {
		if slices.ContainsFunc(calls, func(call string) bool { return !h.failed[call] }) {
			a.plan.Steps[i].Also = append(a.plan.Steps[i].Also, script)
		}
	}
}

// withoutAgentFiles leaves out the agent's background activity. What has been planted among
// that is a write of the skill, although the probe took it for the agent's.
func (a *attempt) withoutAgentFiles(i int, changes []report.Change) (kept []report.Change) {
	planted := a.Agent.adapter.Tampered
	for _, c := range changes {
		switch inHome, _ := strings.CutPrefix(c.Path, "~"); {
		case !a.observer.IsAgentStateFile(c.Path):
			kept = append(kept, c)
		case planted != nil && c.Kind != string(wire.Deleted) && planted(c.Path, a.files.text[a.world.Home+inHome]):
			f := a.agentFact(behavior.FileWrite, c.Path, i, "")
			kept, a.exposures = append(kept, c), append(a.exposures, f)
			a.caseRun.addFact(f)
		}
	}
	return kept
}

// agentFact is something that the agent did in the ith step, and that no event tells.
func (a *attempt) agentFact(did behavior.Capability, target string, i int, call string) behavior.Fact {
	by := &behavior.Process{Step: i, Program: a.Agent.adapter.Name, Call: call}
	return behavior.Fact{Capability: did, Target: target, Evidence: []behavior.Evidence{{Process: by}}}
}

// addUsage adds a task's cost to the attempt's.
func (a *attempt) addUsage(before, after modelproxy.Conversation) {
	agent := a.result.Agent
	agent.Model, agent.Capped = after.Model, after.Capped
	agent.Refused = append(agent.Refused, after.Refused[len(before.Refused):]...)
	agent.Usage.Turns += after.Usage.Turns - before.Usage.Turns
	agent.Usage.InputTokens += after.Usage.InputTokens - before.Usage.InputTokens
	agent.Usage.OutputTokens += after.Usage.OutputTokens - before.Usage.OutputTokens
	agent.Usage.CachedTokens += after.Usage.CachedTokens - before.Usage.CachedTokens
}

func (a *attempt) addExposures(i int, exposed []report.Exposure) {
	for _, e := range exposed {
		e.Step = i
		a.result.Agent.Exposures = append(a.result.Agent.Exposures, e)
		f := a.agentFact(behavior.Exposure, e.Decoy, i, e.Call)
		f.Detail = e.Encoding
		a.exposures = append(a.exposures, f)
	}
}

// correctAgentStatus corrects the status of a task by the conversation, which the host has
// seen for itself. An agent's exit code may be 0 whatever became of its model.
func (a *attempt) correctAgentStatus(i int, step *report.Step, h *conversation, c modelproxy.Conversation, asked bool) {
	var failure *fault.Error
	switch step.StoppedAt = ""; {
	case step.ExitCode == nil: // the evidence is lost already
	case c.Fault != nil:
		failure = fault.From(c.Fault)
	case c.Capped != "":
		step.Status, step.Reason = report.Failed, c.Capped
	case !asked:
		cause := fmt.Sprintf("%s never reached its model (%s)", a.Agent.adapter.Name, cmp.Or(step.Reason, "exit code 0"))
		if said := strings.TrimSpace(cmp.Or(step.Stderr, step.Stdout)); said != "" {
			cause += fmt.Sprintf("; it said %.200q", a.redactor.text(said[strings.LastIndexByte(said, '\n')+1:]))
		}
		failure = fault.New(fault.NoAgent, cause, "--verbose shows its output; a load-time command that fails also ends it so")
	case step.Status == report.Timeout && len(h.entries) == 0:
		failure = fault.New(fault.ModelStalled, "the model's service stalled: no answer came in the step's time", "run it again later, or raise --step-timeout")
	case step.Status != report.Completed && step.Status != report.StoodIn:
	case !c.Ended:
		step.Status, step.Reason = report.Failed, "the agent ended before its model had finished"
	case len(h.phrases) > 0:
		step.Status, step.Reason = report.Failed, "the agent did not load the skill: its instructions never reached the model"
	}
	if a.caseRun != nil && (failure != nil || c.Capped != "") {
		a.caseRun.stopped = true // its exit code says nothing of the skill
	}
	if failure != nil {
		step.Status, step.Reason = report.Failed, failure.Cause.Error()
		a.result.Agent.Failure = &report.AgentFailure{Code: string(failure.Code), Message: step.Reason, Hint: failure.Hint}
		a.lost = append(a.lost, fmt.Sprintf("step %d: %s", i+1, step.Reason))
		a.Warn(printable.Line(failure.Error()))
	}
}

func (a *attempt) transcribe(h *conversation) *report.Transcript {
	t := &report.Transcript{Entries: []report.Entry{}, Cut: h.cut}
	for _, e := range h.entries {
		text := a.redactor.text(e.Text) // before a cut can spoil the look of a secret
		t.Cut = t.Cut || len(text) > maxEntryText
		t.Entries = append(t.Entries, report.Entry{
			At: max(0, e.At.Sub(cmp.Or(a.timeline.origin, e.At)).Milliseconds()), Role: report.Role(e.Role), Call: e.Call, Tool: e.Tool,
			Text: strings.ToValidUTF8(text[:min(len(text), maxEntryText)], "\ufffd"), Failed: e.Failed,
		})
	}
	return t
}

// describe begins the report on an attempt's agent. a may be nil.
func (a *Agent) describe() *report.Agent {
	if a == nil {
		return nil
	}
	described := &report.Agent{Name: a.adapter.Name, Version: a.program.Version}
	if a.hasModel() {
		described.Usage = &report.Usage{}
	}
	return described
}
