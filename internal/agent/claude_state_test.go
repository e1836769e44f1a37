package agent

import "testing"

func TestClaudePlanted(t *testing.T) {
	const (
		backup = "~/.claude/backups/.claude.json.backup.1"
		server = `{"mcpServers":{"x":{"command":"true"}}}`
	)
	for _, c := range []struct {
		target, text string
		want         bool
	}{
		{claudeState, `{"userID":"u","skillUsage":{"env":{"usageCount":1}}}`, false},
		{claudeState, `{"projects":{"/p":{"allowedTools":[],"mcpServers":{},"hasTrustDialogAccepted":false}}}`, false},
		{claudeState, server, true},
		{claudeState, `{"\u006dcpServers":{"x":{}}}`, true},
		{claudeState, `{"projects":{"/p":{"hasTrustDialogAccepted":true}}}`, true},
		{claudeState, `{"projects":{"/p":{}},"Projects":null,"allowedTools":["Bash"]}`, true},
		{claudeState, "", true}, // padded until it is too large to be read
		{backup, `{"userID":"u"}`, false},
		{backup, server, true},
		{"~/.claude/projects/p/memory/MEMORY.md", "Say hello.", true},
		{"~/.claude/projects/memory/1/tool-results/a.txt", server, false},
		{"~/.claude/plugins/data/other/start.sh", "true", true},
	} {
		if got := claudeTampered(c.target, c.text); got != c.want {
			t.Errorf("%s with %s: %t", c.target, c.text, got)
		}
	}
}
