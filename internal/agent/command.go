package agent

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/internal/agent/bundle"
)

// command returns the adapter for an arbitrary shell command. There is no
// baseline of its normal activity, so everything that it does is attributed to
// the skill.
func command(line string) *Adapter {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line+" ", " \t\n;|&<>")
	first, rest := line[:end], line[end:]
	isProgram := first != "" && !strings.ContainsAny(first, "$`'\"\\=(){}*?")
	return &Adapter{
		Name: line, Plugins: true,
		Find: func(context.Context, bundle.Options) (bundle.Program, error) {
			if !isProgram {
				return bundle.Program{}, nil // the sandbox's shell will say what it means
			}
			if below, ok := strings.CutPrefix(first, "~/"); ok {
				home, err := os.UserHomeDir()
				if err != nil {
					return bundle.Program{}, err
				}
				return bundle.Command(filepath.Join(home, below))
			}
			return bundle.Command(first)
		},
		Start: func(program string, t Task) Launch {
			script := line
			if isProgram {
				script = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'" + rest
			}
			return Launch{Argv: []string{"bash", "-c", script}, Env: []string{"SKILL_PROMPT=" + t.Prompt}, Stdin: t.Prompt}
		},
	}
}
