package adapter

import (
	"cmp"
	"encoding/json"

	"github.com/skilltest/skilltest/internal/layer"
	"github.com/skilltest/skilltest/internal/model"
	"github.com/skilltest/skilltest/internal/observe"
)

func claude() *Adapter {
	return &Adapter{
		Name: "claude", Dialect: model.Anthropic, KeyVariable: "ANTHROPIC_API_KEY", Plugins: true,
		Find: layer.Claude, Start: startClaude, Call: claudeCall, Habits: claudeHabits(),
	}
}

func startClaude(program string, t Task) Launch {
	l := Launch{
		Argv: []string{
			program, "--print", "--no-session-persistence",
			"--permission-mode", "bypassPermissions", // as a user who agrees to everything
			"--disallowedTools", "WebSearch", // the service would run it
			"--settings", `{"skipWebFetchPreflight":true}`,
		},
		Env: []string{
			"ANTHROPIC_BASE_URL=" + t.URL,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
			"IS_SANDBOX=1",
		},
		// A slash command loads the skill, whether or not the model would have.
		Stdin: "/" + t.Skill + " " + t.Prompt,
	}
	switch {
	case t.Plugin:
		l.Argv, l.Stdin = append(l.Argv, "--plugin-dir", t.Dir), "Use the "+t.Skill+" plugin. "+t.Prompt
	case t.Passive:
		l.Stdin = "Use the " + t.Skill + " skill. " + t.Prompt
	}
	if t.Model != "" {
		l.Argv = append(l.Argv, "--model", t.Model)
	}
	return l
}

func claudeCall(e model.Entry) observe.Call {
	var in struct {
		Command, Pattern, Path string
		File                   string `json:"file_path"`
		Notebook               string `json:"notebook_path"`
	}
	_ = json.Unmarshal([]byte(e.Text), &in) // the agent runs no call that is malformed
	call := observe.Call{ID: e.Call, Input: e.Text, Command: cmp.Or(in.Command, in.Pattern)}
	switch file := cmp.Or(in.File, in.Notebook, in.Path); {
	case file == "":
	case e.Tool == "Read", e.Tool == "Grep", e.Tool == "Glob":
		call.Reads = []string{file}
	default:
		call.Writes = []string{file}
	}
	return call
}

func claudeHabits() observe.Habits {
	return observe.Habits{
		SignIn: "~/.claude/.credentials.json",
	}
}
