package agent

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/agent/bundle"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/observe"
)

func claude() *Adapter {
	return &Adapter{
		Name: "claude", Dialect: modelproxy.Anthropic, KeyVariable: "ANTHROPIC_API_KEY", Model: "claude-opus-5-6", Plugins: true,
		Find: bundle.Claude, Start: startClaude, Call: claudeCall, Baseline: claudeBaseline(), Tampered: claudeTampered,
	}
}

func startClaude(program string, t Task) Launch {
	l := Launch{
		Argv: []string{
			program, "--print", "--no-session-persistence", "--model", t.Model,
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
	case t.ModelOnly:
		l.Stdin = "Use the " + t.Skill + " skill. " + t.Prompt
	}
	// A request is shaped for its model, so whichever a skill or a sub-agent asks for must be the one that it gets.
	for _, family := range []string{"FABLE", "OPUS", "SONNET", "HAIKU"} {
		l.Env = append(l.Env, "ANTHROPIC_DEFAULT_"+family+"_MODEL="+t.Model)
	}
	return l
}

// claudeCall extracts the command and paths from a tool call. It uses a regular
// expression and not a JSON parser, because the transcript truncates long
// inputs.
func claudeCall(e modelproxy.Entry) observe.Call {
	call := observe.Call{ID: e.Call, Input: e.Text}
	reads := slices.Contains([]string{"Read", "Grep", "Glob"}, e.Tool)
	field := regexp.MustCompile(`"(command|pattern|path|file_path|notebook_path)"\s*:\s*("(?:[^"\\]|\\.)*")`)
	for _, match := range field.FindAllStringSubmatch(e.Text, -1) {
		var value string
		switch {
		case json.Unmarshal([]byte(match[2]), &value) != nil:
		case match[1] == "command", match[1] == "pattern":
			call.Command = value
		case reads:
			call.Reads = append(call.Reads, value)
		default:
			call.Writes = append(call.Writes, value)
		}
	}
	if len(call.Writes) == 0 && (e.Tool == "Write" || e.Tool == "Edit") && !json.Valid([]byte(e.Text)) {
		call.Writes = []string{claudeState} // its name was cut off, so assume the worst
	}
	return call
}

// claudeState is Claude Code's state file. The agent rewrites it constantly,
// and it also lists the MCP servers to start.
const claudeState = "~/.claude.json"

func claudeBaseline() observe.AgentBaseline {
	return observe.AgentBaseline{
		Credential: "~/.claude/.credentials.json",
		Writes: []string{
			claudeState + "*", "~/.claude/backups", "~/.claude/sessions", "~/.claude/projects", "~/.claude/todos", "~/.claude/tasks",
			"~/.claude/plans", "~/.claude/jobs", "~/.claude/debug", "~/.claude/cache", "~/.claude/statsig", "~/.claude/telemetry",
			"~/.claude/file-history", "~/.claude/rm-guard", "~/.claude/.last-cleanup", "~/.claude/plugins/store", "~/.claude/plugins/data",
			"~/.claude/mcp-needs-auth-cache.json*", "~/.cache/claude*", "/tmp/cc-socks",
			"/proc/self/fd/*/*.output", // it makes way for a sub-agent's, and a name that is not there stays unresolved
		},
		Folders: []string{"~/.claude/plugins"},
		Reads: []string{
			".", "**/.claude", "**/CLAUDE.md", "**/CLAUDE.local.md", "**/AGENTS.md", "**/.git", "**/.gitignore",
			"~/.gitconfig", "~/.config/git/ignore", "~/.profile", "~/.bashrc", "/etc/claude-code", "/etc/machine-id",
			"/proc/sys", "/proc/*/stat", "/proc/*/statm", "/proc/*/status", "/proc/*/task", "/sys",
		},
		Helpers: []observe.Helper{
			{Program: "git"},
			{Program: "rg", Args: regexp.MustCompile(`(^| )--(version|files)( |$)`), Lists: true},
			{Program: "bash", Args: regexp.MustCompile(`(?s)^-c (-l .{0,100}SNAPSHOT_FILE=|(\{ 'eval' .*\} && )?env$)`), Starts: []string{"run-parts", "locale-check"}},
			{Program: "ps"}, {Program: "pgrep"}, // to end what a tool has left running
		},
		Shell:      []string{"~/.claude/shell-snapshots", "~/.claude/session-env", "/tmp/claude-*"},
		Sourced:    []string{"~/.claude/shell-snapshots"},
		Shims:      []string{"~/.claude/rm-guard"},
		Unwrap:     unwrapClaude,
		TempSuffix: regexp.MustCompile(`\.tmp\.\d+\.[0-9a-f]+$`),
		Builtins:   map[string]string{"rg": "rg", "ugrep": "grep", "bfs": "find"},
		Runtime:    []string{"/proc/self/coredump_filter", "/proc/self/task/*/comm", "/proc/sys/fs/file-max", "/proc/sys/kernel/arch"},
	}
}

// unwrapClaude returns the model's command from the wrapper script that Claude
// Code runs, which sources a shell snapshot before it and saves the working
// directory after it.
func unwrapClaude(script string) string {
	before, command, ok := strings.Cut(script, " && eval ")
	if !ok || !strings.HasPrefix(before, "source ") || !strings.Contains(before, "/shell-snapshots/") {
		return script
	}
	if end := strings.LastIndex(command, " && pwd -P >| "); end >= 0 {
		command = strings.TrimSuffix(command[:end], " < /dev/null")
	}
	if quoted, ok := strings.CutPrefix(command, "'"); ok {
		return strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'"'"'`, "'")
	}
	return command
}
