package steps_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/steps"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/skill"
)

func TestAHookRunsInTheShellThatItNames(t *testing.T) {
	for hook, want := range map[string]string{
		`{"command": "echo 'a'"}`:                      `echo 'a'`,
		`{"command": "echo 'a'", "shell": "/bin/zsh"}`: `zsh -c 'echo '\''a'\'''`,
		`{"command": "dir", "shell": "powershell"}`:    `pwsh -NoProfile -Command 'dir'`,
		`{"powershell": "dir"}`:                        `pwsh -NoProfile -Command 'dir'`,
	} {
		plan := files{"hooks/hooks.json": `{"hooks": {"Stop": [` + hook + `]}}`}.plan(t, steps.Options{})
		program, _, _ := strings.Cut(want, " ")
		if s := plan.Steps[0]; s.Script != want || !strings.Contains(s.Stdin, `"Stop"`) || slices.Contains(s.Needs, program) == (program == "echo") {
			t.Errorf("%s: %+v", hook, s)
		}
	}
}

func TestAPluginRunsItsPartsAndThenItsSkills(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"hooks/hooks.json": `{"hooks": {"Stop": [{"command": "echo stopped"}]}}`, "commands/a.md": "Use tidy.sh.",
		"tools/tidy.sh": "echo a\n", "tools/release.sh": "echo b\n", "bin/tool": "#!/bin/sh\n",
		"skills/s/SKILL.md":     "```bash\nbash scripts/a.sh\nbash ${CLAUDE_PLUGIN_ROOT}/tools/tidy.sh\n```\n",
		"skills/s/scripts/a.sh": "echo c\n",
	} {
		testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	s, err := skill.Load(skill.Location{Kind: skill.KindPlugin, Dir: dir}, skill.Limits{})
	testenv.Must(t, err)
	var got []string
	for _, step := range steps.For(s, steps.Options{}).Steps {
		got = append(got, step.File+" "+step.Runs+": "+step.Command)
	}
	want := []string{
		"hooks/hooks.json : echo stopped", `bin/tool bin/tool: sh "$SKILL_DIR/bin/tool"`, `tools/tidy.sh tools/tidy.sh: bash "$SKILL_DIR/tools/tidy.sh"`,
		"skills/s/SKILL.md skills/s/scripts/a.sh: bash \"$SKILL_DIR/skills/s/scripts/a.sh\"\nbash ${SKILL_DIR}/skills/s/../../tools/tidy.sh",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
