package steps

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
)

var (
	programName = lazy.Regexp(`^[a-zA-Z][\w.+-]{0,63}$`)
	started     = lazy.Regexp(`(?:\b(?:run|call|check_call|check_output|Popen|system|popen|which|exec|execFile|spawn)(?:Sync)?\(\s*\[?|(?i:cmd|command)\w* *= *\[)\s*f?["'\x60]([a-z][\w.+-]*)[ "'\x60]`)
)

const maxPrograms = 200

// programsOf returns the programs that the steps and the scripts start by name.
func programsOf(steps []Step, scripts []parse.Script) []string {
	names := map[string]bool{} // false for a function, which no program must replace
	for _, s := range steps {
		if s.Skip == "" {
			shellPrograms(s.Script, names)
		}
	}
	for _, s := range scripts {
		if isIdle(s) {
			continue
		}
		if s.Lang == parse.Shell {
			shellPrograms(s.Text, names)
		} else if containsAny(s.Text, "subprocess", "os.system", "os.popen", "shutil.which", "child_process") {
			for _, name := range captures(started(), s.Text[:min(len(s.Text), maxSource)]) {
				names[name] = true
			}
		}
	}
	programs := slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool {
		return !names[name] || !programName().MatchString(name) || catalog.Builtins.Has(name)
	})
	return programs[:min(len(programs), maxPrograms)]
}

func shellPrograms(code string, names map[string]bool) {
	c, ok := parseShell(code)
	if !ok {
		return
	}
	syntax.Walk(c.file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				names[node.Name.Value] = false
			}
		case *syntax.CallExpr:
			if args := unwrap(node.Args); len(args) > 0 {
				name := spell(args[0].Parts)
				if slices.Contains([]string{"command", "which", "type", "hash"}, name) {
					name = spell(args[len(args)-1].Parts)
				}
				if _, seen := names[name]; !seen {
					names[name] = true
				}
			}
		}
		return true
	})
}
