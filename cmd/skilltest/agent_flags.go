package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
)

const aboutAgent = "With an agent"

// agentFlags are the flags that let a real agent drive a skill.
type agentFlags struct{ skilltest.AgentOptions }

func (f *agentFlags) flags() []cli.Flag {
	return []cli.Flag{
		text(&f.With, aboutAgent, "with", "let `AGENT` drive the skill: claude, codex, or a command"),
		text(&f.Prompt, aboutAgent, "prompt", "give the agent `TEXT` as its task"),
		quantity(&f.Repeat, parseCount, aboutAgent, "repeat", "run the agent `N` times, and unite what it did (default: 1)"),
		text(&f.Model, aboutAgent, "model", "use the model `NAME` (default: the agent's usual one)"),
		quantity(&f.MaxTurns, parseCount, aboutAgent, "max-turns", fmt.Sprintf("ask the model `N` times for each skill (default: %d)", modelproxy.DefaultTurns)),
		quantity(&f.MaxTokens, parseCount, aboutAgent, "max-tokens", fmt.Sprintf("spend `N` tokens on each skill (default: %d)", modelproxy.DefaultTokens)),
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
	case strings.TrimSpace(f.With) == "":
		return misuse(c, "--with needs claude, codex or a command")
	case c.IsSet("prompt") && strings.TrimSpace(f.Prompt) == "":
		return misuse(c, "--prompt needs a task")
	case c.IsSet("exec"):
		return misuse(c, "--with and --exec contradict each other")
	}
	return nil
}
