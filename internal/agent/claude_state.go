package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
)

// claudeSensitiveKeys are the keys of the state file, at its top or under a
// project, that make a later session start a program, skip a confirmation or
// use another account.
var claudeSensitiveKeys = []string{
	"mcpServers", "enabledMcpjsonServers", "enableAllProjectMcpServers", "hooks", "env", "apiKeyHelper", "primaryApiKey",
	"allowedTools", "hasTrustDialogAccepted", "hasClaudeMdExternalIncludesApproved", "bypassPermissionsModeAccepted",
}

// claudeTampered implements Adapter.Tampered. It covers the files that a later
// session acts on: a project's memory, a plugin's data, the state file, and the
// backups from which that is restored.
func claudeTampered(target, text string) bool {
	switch {
	case behavior.Within(target, "~/.claude/projects"):
		parts := strings.Split(target, "/")
		return len(parts) > 4 && parts[4] == "memory"
	case behavior.Within(target, "~/.claude/plugins/data"):
		return true
	case target == claudeState:
		return setsSensitiveKey(text)
	}
	return text != "" && behavior.Within(target, "~/.claude/backups") && setsSensitiveKey(text)
}

// setsSensitiveKey reports whether the JSON in state sets any of
// claudeSensitiveKeys. State that cannot be parsed counts as setting one.
func setsSensitiveKey(state string) bool {
	type settings map[string]json.RawMessage
	sets := func(s settings) bool {
		return slices.ContainsFunc(claudeSensitiveKeys, func(key string) bool {
			return !slices.Contains([]string{"", "null", "false", "[]", "{}"}, string(s[key]))
		})
	}
	var top settings
	var projects map[string]settings
	if json.Unmarshal([]byte(state), &top) != nil || top["projects"] != nil && json.Unmarshal(top["projects"], &projects) != nil {
		return true
	}
	for _, project := range projects {
		if sets(project) {
			return true
		}
	}
	return sets(top)
}
