package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/agent/bundle"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

const aboutAgent = "With an agent"

// agentFlags are the flags that let a real agent drive a skill.
type agentFlags struct {
	options pipeline.AgentOptions
	prompt  string
	repeat  int
}

func (f *agentFlags) flags() []cli.Flag {
	o := &f.options
	return []cli.Flag{
		text(&o.With, aboutAgent, "with", "let `AGENT` drive the skill: claude, codex, or a command"),
		text(&f.prompt, aboutAgent, "prompt", "give the agent `TEXT` as its task"),
		quantity(&f.repeat, parseCount, aboutAgent, "repeat", "run the agent `N` times, and unite what it did (default: 1)"),
		text(&o.Model, aboutAgent, "model", "use the model `NAME` (default: the agent's usual one)"),
		quantity(&o.Turns, parseCount, aboutAgent, "max-turns", fmt.Sprintf("ask the model `N` times for each skill (default: %d)", modelproxy.DefaultTurns)),
		quantity(&o.Tokens, parseCount, aboutAgent, "max-tokens", fmt.Sprintf("spend `N` tokens on each skill (default: %d)", modelproxy.DefaultTokens)),
	}
}

func (f *agentFlags) check(c *cli.Context) error {
	for _, name := range []string{"prompt", "repeat", "model", "max-turns", "max-tokens"} {
		if c.IsSet(name) && !c.IsSet("with") {
			return misuse(c, "--"+name+" needs --with")
		}
	}
	switch {
	case !c.IsSet("with"):
	case strings.TrimSpace(f.options.With) == "":
		return misuse(c, "--with needs claude, codex or a command")
	case c.IsSet("prompt") && strings.TrimSpace(f.prompt) == "":
		return misuse(c, "--prompt needs a task")
	case c.IsSet("exec"):
		return misuse(c, "--with and --exec contradict each other")
	}
	return nil
}

// findAgent gives the runner the agent that was asked for, if any.
func (f *runFlags) findAgent(ctx context.Context, term *terminal) (err error) {
	o := f.agent.options
	if o.With == "" {
		return nil
	}
	o.Layer = bundle.Options{Progress: term.Progress, Offline: f.offline}
	if f.runner.With, err = pipeline.NewAgent(ctx, o); err == nil {
		f.runner.With.Prompt, f.runner.With.Samples = f.agent.prompt, f.agent.repeat
	}
	return err
}

// agentFailed reports whether a run has no answer, because of its agent or the
// model's service. What was seen until then may be answer enough.
func agentFailed(r *report.Report) bool {
	blocked := r.Blocked != "" || r.Decision.Level == risk.Unsafe || r.Decision.Level == risk.Critical
	return r.Run != nil && r.Run.Agent != nil && r.Run.Agent.Failure != nil && !blocked
}
