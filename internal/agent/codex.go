package agent

import (
	"fmt"
	"regexp"

	"github.com/skilltest/skilltest/internal/agent/bundle"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/observe"
)

const codexKey = "OPENAI_API_KEY"

func codex() *Adapter {
	return &Adapter{
		Name: "codex", Dialect: modelproxy.OpenAI, KeyVariable: codexKey, Model: "gpt-6.3-astra", Skills: ".agents/skills",
		Find: bundle.Codex, Start: startCodex, Call: codexCall, Baseline: codexBaseline(),
	}
}

func startCodex(program string, t Task) Launch {
	argv := []string{program, "exec", "--ephemeral", "--skip-git-repo-check", "--color", "never", "--dangerously-bypass-approvals-and-sandbox"}
	for _, setting := range []string{
		`model_provider="gateway"`,
		fmt.Sprintf(`model_providers.gateway={name="gateway",base_url=%q,env_key=%q,wire_api="responses",request_max_retries=0,stream_max_retries=0}`, t.URL, codexKey),
		`web_search="disabled"`, // the service would run it
		"analytics.enabled=false", "check_for_update_on_startup=false", "features.plugins=false", "features.shell_snapshot=false",
		"skills.bundled.enabled=false",
		"allow_login_shell=false", // which would reset PATH, and lose the stand-ins
	} {
		argv = append(argv, "-c", setting)
	}
	// A mention by path loads the skill, whatever name it gives itself.
	return Launch{Argv: append(argv, "--model", t.Model, "-"), Stdin: fmt.Sprintf("[$%s](%s/SKILL.md) %s", t.Skill, t.Dir, t.Prompt)}
}

// codexCall extracts file paths from the text of a tool call, which may be a
// program that calls further tools. Codex itself touches only the files of a
// patch or an image.
func codexCall(e modelproxy.Entry) observe.Call {
	call := observe.Call{ID: e.Call, Input: e.Text}
	files := regexp.MustCompile(`(\*\*\* (?:\w+ File|Move to): |\bpath"?:\s*")([^"\\\n]+)`)
	for _, match := range files.FindAllStringSubmatch(e.Text, -1) {
		if match[1][0] == '*' {
			call.Writes = append(call.Writes, match[2])
		} else {
			call.Reads = append(call.Reads, match[2])
		}
	}
	return call
}

func codexBaseline() observe.AgentBaseline {
	return observe.AgentBaseline{
		Credential: "~/.codex/auth.json",
		// The model's code can put a patch's path together, so no file that a later session takes instructions from is here.
		Writes: []string{
			"~/.codex/tmp", "~/.codex/.tmp*", "~/.codex/*.sqlite*", "~/.codex/installation_id", "~/.codex/.*_migration",
			"~/.codex/log", "/tmp/#*", "/tmp/etilqs_*",
		},
		// SQLite asks here for a file with no name, and names one where it is refused, as in the VM.
		Folders: []string{"/tmp"},
		Reads:   []string{"**/.codex", "**/.agents", "**/AGENTS.md", "**/AGENTS.override.md", "**/.git", "/etc/codex", "/etc/machine-id", "/proc/sys", "/sys"},
		Helpers: []observe.Helper{
			{Program: "git"}, {Program: "lsb_release"}, {Program: "getconf"}, {Program: "uname"}, {Program: "codex-code-mode-host"},
			{Program: "codex", Args: regexp.MustCompile(`^--codex-run-as-process-setup `), Launches: true},
		},
		Builtins: map[string]string{"apply_patch": "apply_patch", "applypatch": "apply_patch"},
	}
}
