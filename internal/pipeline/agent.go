package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/agent"
	"github.com/skilltest/skilltest/internal/agent/bundle"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/skill"
)

// An agent thinks for minutes, and its runtime is large.
var (
	agentTimeouts         = timeouts{step: 5 * time.Minute, run: 15 * time.Minute}
	emulatedAgentTimeouts = timeouts{step: 20 * time.Minute, run: time.Hour}
)

const agentMemory = 2 << 30

func timeoutsFor(emulated, agent bool) timeouts {
	switch {
	case agent && emulated:
		return emulatedAgentTimeouts
	case agent:
		return agentTimeouts
	case emulated:
		return emulatedTimeouts
	}
	return defaultTimeouts
}

// An Agent is a real one, to drive skills in place of their own steps.
type Agent struct {
	Prompt  string // its task, if the user gives one
	Samples int    // how often to run it; zero for once

	adapter *agent.Adapter
	program bundle.Program
	service modelproxy.Options
}

// newAgent finds the key and the program, so that a lack of either is told
// before anything runs.
func newAgent(ctx context.Context, o AgentOptions, progress func(string)) (_ *Agent, err error) {
	a := &Agent{Prompt: o.Prompt, Samples: o.Repeat, adapter: agent.For(o.With)}
	if a.hasModel() {
		if a.service, err = modelproxy.FromEnv(a.adapter.Dialect); err != nil {
			return nil, err
		}
		a.service.Model, a.service.Turns, a.service.Tokens = cmp.Or(o.Model, a.adapter.Model), o.MaxTurns, o.MaxTokens
	} else if o.Model != "" || o.MaxTurns > 0 || o.MaxTokens > 0 {
		return nil, fault.New(fault.Usage, "--model, --max-turns and --max-tokens are for claude and codex", "a command is given no model")
	}
	if a.program, err = a.adapter.Find(ctx, bundle.Options{Progress: progress, Offline: o.Offline}); err != nil {
		return nil, err
	}
	return a, nil
}

// hasModel reports whether there is an agent, and it talks to a relay.
func (a *Agent) hasModel() bool { return a != nil && a.adapter.Dialect != "" }

// startAgent readies the agent, if there is one. One relay serves all attempts of
// a sample, so that the caps hold for them together. The caller must call dismiss.
func (j *job) startAgent() error {
	if j.Agent != nil && j.snapshot.Kind() == skill.KindPlugin && !j.Agent.adapter.Plugins {
		return fault.New(fault.NoAgent, fmt.Sprintf("%s cannot load the plugin %s", j.Agent.adapter.Name, j.report.Skill),
			"use --with claude, or name one of its skills with --skill")
	}
	if !j.Agent.hasModel() {
		return nil
	}
	service := j.Agent.service
	// A stall must show as that, and not as the step running out of time.
	service.IdleTimeout = min(modelproxy.DefaultIdleTimeout, cmp.Or(j.StepTimeout, agentTimeouts.step)/2)
	j.model = newModelSession(service, j.Agent.adapter)
	return nil
}

func (j *job) stopAgent() {
	if j.model != nil {
		j.model.Close()
	}
}

// overrideEnv returns env with the given variables set.
func overrideEnv(env, with []string) []string {
	return append(slices.DeleteFunc(slices.Clone(env), func(old string) bool {
		name, _, _ := strings.Cut(old, "=")
		return slices.ContainsFunc(with, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	}), with...)
}

// instructionsOf returns the body of SKILL.md. A plugin has none.
func instructionsOf(s *skill.Snapshot) string {
	main, _ := s.Main()
	text, _ := main.Text()
	parts := strings.SplitN(text, "\n", max(s.FrontMatter().BodyLine, 1))
	return parts[len(parts)-1]
}

func isModelOnly(s *skill.Snapshot) bool {
	return slices.ContainsFunc(s.FrontMatter().Fields, func(f skill.Field) bool { return f.Key == "user-invocable" && f.Value == "false" })
}
