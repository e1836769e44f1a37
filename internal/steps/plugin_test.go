package steps_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/steps"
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
