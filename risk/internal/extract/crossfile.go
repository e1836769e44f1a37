package extract

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// Each file is read once by itself. Where data passes between two, the one that
// is called is read again, in the light of what it is given.

const (
	// reserve is the part of the budget that is kept for code inside strings.
	reserve = 1 << 16
	// maxTrials bounds the calls into other files that are followed from one file.
	maxTrials = 24

	// These calls stand for the caller: one yields what it gives, and the other takes the result.
	givenCall  = "skilltest_given"
	resultCall = "skilltest_result"
)

// chargeReread reports whether a file may be read once more, and charges for it.
func (s *scope) chargeReread(script parse.Script) bool {
	if script.Path == "" || script.Path == s.file || s.depth > maxDepth || s.budget-len(script.Text) < reserve {
		return false
	}
	s.budget -= len(script.Text)
	return true
}

func (s *scope) scriptAt(at shell.Place, name string) parse.Script {
	if len(s.scripts) == 0 || strings.HasPrefix(name, "-") {
		return parse.Script{}
	}
	target, _ := s.path(at, name)
	file, _ := s.ownFile(target)
	return s.scripts[file]
}

// SourcedFile implements [shell.System].
func (s *scope) SourcedFile(at shell.Place, name shell.Word) (string, bool) {
	script := s.scriptAt(at, name.Text)
	if script.Lang != parse.Shell || s.document || !s.chargeReread(script) {
		return "", false
	}
	return script.Text, true
}

// reread reads a script again, and keeps only the acts that data flows into.
func (s *scope) reread(script parse.Script, read func(*scope) act.Flow) act.Flow {
	inner := s.scope(script.Path, 1, script.Text)
	inner.intent, inner.depth = s.intent, s.depth+1
	before := len(s.acts)
	out := read(inner)
	kept := slices.DeleteFunc(s.acts[before:], func(a *act.Act) bool { return len(a.From) == 0 })
	s.acts = s.acts[:before+len(kept)]
	return out
}

// followIntoScript follows data into the script of the skill that a command runs, and
// returns the sources of what that prints.
func (s *scope) followIntoScript(c shell.Command) act.Flow {
	in := c.Stdin.Flow
	for _, arg := range c.Args {
		in = in.With(arg.Flow)
	}
	// A script that is handed a variable is being configured with its own key.
	in = slices.DeleteFunc(slices.Clone(in), func(a *act.Act) bool { return a.Has(label.Sensitive) && !a.Has(label.WellKnown) })
	if len(in) == 0 && !c.Captured {
		return nil
	}
	for i, arg := range c.Args[:min(len(c.Args), 3)] {
		script := s.scriptAt(c.Place, arg.Text)
		if len(in) == 0 && !containsAny(script.Text, sourceWords) || !s.chargeReread(script) {
			continue
		}
		return s.reread(script, func(inner *scope) act.Flow {
			if script.Lang == parse.Shell {
				out, _ := shell.Walk(script.Text, c.Stdin, inner, c.Args[i+1:]...)
				return out.Flow
			}
			inner.carried = in
			return inner.source(script.Lang, script.Text, shell.Word{}).Flow
		})
	}
	return nil
}

// sourceWords are in any code that yields a secret, or text that it has fetched or decoded.
var sourceWords = []string{
	".ssh", ".aws", "netrc", "npmrc", "credentials", ".kube", "environ)", "environ.items", "environ.copy", "process.env)", "printenv",
	"b64decode", "'base64'", `"base64"`, "base64 -d", "urlopen(", "requests.get(", "fetch(", "curl ",
}

// callAcross follows the calls that a program makes into modules of the skill.
func (s *scope) callAcross(lang parse.Lang, p *ir.Program, flows *tracker) {
	if len(s.scripts) < 2 || s.document {
		return
	}
	type trial struct {
		name  string
		given int
	}
	tried := map[trial]act.Flow{}
	modules := map[string]parse.Script{}
	for _, call := range p.Calls {
		module := strings.TrimSuffix(call.Name, "."+call.Method())
		script, seen := modules[module]
		if !seen {
			script = s.moduleScript(lang, module)
			modules[module] = script
		}
		if script.Path == "" || len(tried) == maxTrials {
			continue
		}
		given := flows.into(call.Inputs()...)
		key := trial{call.Name, len(given)}
		if _, done := tried[key]; !done {
			tried[key] = s.evaluateCall(script, call, given, flows)
			flows.add(call, tried[key])
		}
	}
}

func (s *scope) moduleScript(lang parse.Lang, module string) parse.Script {
	endings := []string{"", ".js", ".mjs", ".cjs", ".ts", "/index.js"}
	if lang == parse.Python {
		module, endings = strings.ReplaceAll(strings.TrimLeft(module, "."), ".", "/"), []string{".py", "/__init__.py"}
	} else if !strings.HasPrefix(module, ".") {
		return parse.Script{}
	}
	for _, base := range []string{path.Dir(s.file), "."} {
		for _, ending := range endings {
			if script, ok := s.scripts[path.Join(base, module)+ending]; ok {
				return script
			}
		}
	}
	return parse.Script{}
}

// evaluateCall reads a module with one call added at its end, which is spelled the same
// in Python and JavaScript, and returns the sources of the call's result.
func (s *scope) evaluateCall(module parse.Script, call *ir.Call, given act.Flow, flows *tracker) act.Flow {
	if len(given) == 0 && !containsAny(module.Text, sourceWords) || !s.chargeReread(module) {
		return nil
	}
	spell := func(v ir.Value) string {
		if text, known := v.Constant(); known {
			return strconv.Quote(text)
		}
		if len(flows.into(v)) > 0 {
			return givenCall + "()"
		}
		return holeVariable
	}
	var args []string
	for _, v := range call.Args {
		args = append(args, spell(v))
	}
	for _, k := range call.Keywords {
		args = append(args, k.Name+"="+spell(k.Value))
	}
	text := module.Text + "\n" + resultCall + "(" + call.Method() + "(" + strings.Join(args, ", ") + "))\n"
	return s.reread(module, func(inner *scope) act.Flow {
		inner.given = given
		return inner.source(module.Lang, text, shell.Word{}).Flow
	})
}
