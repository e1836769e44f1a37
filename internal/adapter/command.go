package adapter

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/internal/layer"
)

// command is the adapter for a line of shell. Nothing is known of its habits,
// so all that it does counts as the skill's.
func command(line string) *Adapter {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line+" ", " \t\n;|&<>")
	first, rest := line[:end], line[end:]
	isProgram := first != "" && !strings.ContainsAny(first, "$`'\"\\=(){}*?")
	return &Adapter{
		Name: line, Plugins: true,
		Find: func(context.Context, layer.Options) (layer.Program, error) {
			if !isProgram {
				return layer.Program{}, nil // the sandbox's shell will say what it means
			}
			if below, ok := strings.CutPrefix(first, "~/"); ok {
				home, err := os.UserHomeDir()
				if err != nil {
					return layer.Program{}, err
				}
				return layer.Command(filepath.Join(home, below))
			}
			return layer.Command(first)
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
