package extract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// Each file is read once by itself. Where data passes between two, the one that
// is called is read again, in the light of what it is given.

const (
	// These calls stand for the caller: one yields what it gives, and the other takes the result.
	// The first argument of each is the index of a trial.
	givenCall  = "skilltest_given"
	resultCall = "skilltest_result"
)

// A trial is a call into another file: the sources of its arguments and of its result.
type trial struct{ given, result act.Flow }

// trialOf returns the trial that a call of that name stands for, or nil.
func (s *scope) trialOf(call *ir.Call, name string) *trial {
	if i, ok := call.Arg(0).Int(); ok && call.Name == name && i >= 0 && i < len(s.trials) {
		return &s.trials[i]
	}
	return nil
}

// chargeReread reports whether a file may be read once more, and charges for it.
func (s *scope) chargeReread(script parse.Script) bool {
	return script.Path != "" && script.Path != s.file && s.descend(&s.budget.rereads, startCost+len(script.Text), limitRereads)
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
	if file, text, ok := s.ownConfig(at, name.Text); ok && isAssignments(file) {
		script = parse.Script{Path: file, Lang: parse.Shell, Text: text}
	}
	if script.Lang != parse.Shell || s.document || !s.chargeReread(script) {
		return "", false
	}
	s.noteLibrary(script)
	return script.Text, true
}

// noteLibrary notes that a script is read whole for a caller, with the hosts that it is given.
func (s *scope) noteLibrary(script parse.Script) {
	if s.intent == act.Reachable {
		s.libraries[script.Path] = true
	}
}

// preferCallers drops the sources of a request whose host was unknown only
// because its library was first read without its callers.
func (r *reader) preferCallers() {
	for _, a := range r.acts {
		if a.IsRequest() && a.Target == behavior.Any && r.libraries[a.Evidence.File] && !r.forCaller[a] {
			a.From = nil
		}
	}
}

// A rereading is a script with one input. Reading that twice would add nothing.
type rereading struct {
	path, input string
	intent      act.Intent
}

// spellFlow describes a flow by all that rules can tell of it.
func spellFlow(f act.Flow) string {
	var b strings.Builder
	for _, a := range f {
		fmt.Fprint(&b, a.Capability, a.Labels, a.Target, ";")
	}
	return b.String()
}

// reread reads a script again, and keeps only the acts that data flows into. It
// returns what read does, or nil if this very reading is under way or past a limit.
func (s *scope) reread(script parse.Script, input string, read func(*scope) []act.Flow) []act.Flow {
	key := rereading{script.Path, input, s.intent}
	if out, done := s.results[key]; done || !s.chargeReread(script) {
		return out
	}
	s.results[key] = nil
	inner := s.scope(script.Path, 1, script.Text)
	inner.intent, inner.depth = s.intent, s.depth+1
	before := len(s.acts)
	out := read(inner)
	kept := slices.DeleteFunc(s.acts[before:], func(a *act.Act) bool { return len(a.From) == 0 })
	for _, a := range kept {
		s.forCaller[a] = true
	}
	s.acts, s.results[key] = s.acts[:before+len(kept)], out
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
	in = slices.DeleteFunc(slices.Clone(withoutSettings(in)), func(a *act.Act) bool { return a.Has(label.Sensitive) && !a.Has(label.WellKnown) })
	// In a document, a URL is an example of what the user may give.
	givesURL := !s.document && slices.ContainsFunc(c.Args, func(w shell.Word) bool { return strings.Contains(w.Text, "://") })
	if len(in) == 0 && !givesURL && !c.Captured {
		return nil
	}
	for i, arg := range c.Args {
		script := s.scriptAt(c.Place, arg.Text)
		if script.Path == "" {
			continue
		}
		if len(in) == 0 && !s.yieldsSources(script) {
			return nil
		}
		input := spellFlow(in)
		if script.Lang == parse.Shell {
			var b strings.Builder
			for _, w := range append([]shell.Word{c.Stdin}, c.Args[i+1:]...) {
				fmt.Fprintf(&b, "%q %s", w.Text, spellFlow(w.Flow))
			}
			input = b.String()
		}
		out := s.reread(script, input, func(inner *scope) []act.Flow {
			if script.Lang == parse.Shell {
				out, _ := shell.Walk(script.Text, c.Stdin, inner, c.Args[i+1:]...)
				return []act.Flow{out.Flow}
			}
			inner.carried = in
			return []act.Flow{inner.source(script.Lang, script.Text, shell.Word{}).Flow}
		})
		return slices.Concat(out...)
	}
	return nil
}

// yieldsSources reports whether a script has one of the sourceWords, or reads a secret by other words.
func (s *scope) yieldsSources(script parse.Script) bool {
	yields, known := s.yields[script.Path]
	if !known {
		yields = containsAny(script.Text, sourceWords) || s.readsSecret(script)
		s.yields[script.Path] = yields
	}
	return yields
}

// readsSecret reports whether a program reads a secret file, a well-known variable or the whole environment.
func (s *scope) readsSecret(script parse.Script) bool {
	if !slices.Contains([]parse.Lang{parse.Python, parse.JavaScript, parse.TypeScript}, script.Lang) || !s.chargeReread(script) {
		return false
	}
	defer func(before int) { s.acts = s.acts[:before] }(len(s.acts))
	inner := s.scope(script.Path, 1, script.Text)
	inner.depth = s.depth + 1
	return slices.ContainsFunc(usesIn(script.Lang, inner.readProgram(script.Lang, script.Text)), func(u use) bool {
		if c := behavior.Capability(u.effect.Verb); c != behavior.FileRead && c != behavior.EnvRead {
			return false
		}
		a := inner.record(&u)
		return a != nil && (a.Has(label.Secret) && !a.Has(label.Sourced) || a.Has(label.Whole) || a.Has(label.WellKnown))
	})
}

// sourceWords are in any code that yields a secret, or text that it has fetched or decoded.
var sourceWords = []string{
	".ssh", ".aws", "netrc", "npmrc", "credentials", ".kube", "environ)", "environ.items", "environ.copy", "process.env)", "printenv",
	"b64decode", "'base64'", `"base64"`, "base64 -d", "urlopen(", "requests.get(", "fetch(", "curl ",
}

// callAcross follows the calls that a program makes into modules of the skill.
// One call's result may be given to another, so it goes on until none is given more.
func (s *scope) callAcross(lang parse.Lang, p *ir.Program, flows *tracker) {
	if len(s.scripts) < 2 || s.document {
		return
	}
	var modules []parse.Script
	callees, calls := map[string]callee{}, map[string][]*ir.Call{}
	for _, call := range p.Calls {
		target, seen := callees[call.Name]
		if !seen {
			target = s.calleeOf(lang, call.Name)
			callees[call.Name] = target
		}
		module := target.module
		if module.Path == "" {
			continue
		}
		if calls[module.Path] == nil {
			modules = append(modules, module)
		}
		calls[module.Path] = append(calls[module.Path], call)
	}
	tried := map[*ir.Call]int{} // how many sources each call was given
	for more := true; more; {
		more = false
		for _, module := range modules {
			var due []*ir.Call
			for _, call := range calls[module.Path] {
				given := len(flows.into(call.Inputs()...))
				before, done := tried[call]
				if tried[call] = given; given > before || !done && (s.yieldsSources(module) || slices.ContainsFunc(call.Inputs(), isAttackText)) {
					due = append(due, call)
				}
			}
			if len(due) > 0 && s.descend(&s.budget.rereads, len(p.Calls), limitRereads) { // flows are then computed anew
				s.tryCalls(module, due, callees, flows)
				more = true
			}
		}
	}
}

func isAttackText(v ir.Value) bool {
	isPath, isCommand := couldAttack(v.Text)
	return v.Kind == ir.Text && (isPath || isCommand)
}

// A callee is a function, class or method in a module of the skill.
type callee struct {
	module parse.Script
	member string // as the module itself would name it, such as "Client().send"
}

// calleeOf returns what a call's name means, or the zero callee if it is not in the skill.
func (s *scope) calleeOf(lang parse.Lang, name string) callee {
	head, _, _ := strings.Cut(name, "(")
	if lang != parse.Python { // what a module exports may itself be called
		if module := s.moduleScript(lang, head); module.Path != "" {
			return callee{module, "exports" + name[len(head):]}
		}
	}
	for dot := strings.LastIndexByte(head, '.'); dot > 0; dot = strings.LastIndexByte(head[:dot], '.') {
		if module := s.moduleScript(lang, head[:dot]); module.Path != "" && !strings.Contains(name[dot:], "?") {
			return callee{module, name[dot+1:]}
		}
	}
	return callee{}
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

// tryCalls reads a module with the calls added at its end, and adds the sources of their results to flows.
func (s *scope) tryCalls(module parse.Script, calls []*ir.Call, callees map[string]callee, flows *tracker) {
	var (
		trials       []trial
		added, input strings.Builder
	)
	indexes, indexOf := map[string]int{}, make([]int, len(calls))
	for n, call := range calls {
		given := flows.into(call.Inputs()...)
		member := callees[call.Name].member
		key := speller{0, flows}.call(call, member) + spellFlow(given)
		i, known := indexes[key]
		if !known {
			i = len(trials)
			indexes[key], trials = i, append(trials, trial{given: given})
			fmt.Fprintf(&added, "\n%s(%d, %s)", resultCall, i, speller{i, flows}.call(call, member))
			input.WriteString(key)
		}
		indexOf[n] = i
	}
	module.Text += added.String() + "\n"
	results := s.reread(module, input.String(), func(inner *scope) (results []act.Flow) {
		if inner.trials = trials; s.yieldsSources(module) { // so every call of it is tried
			s.noteLibrary(module)
		}
		inner.source(module.Lang, module.Text, shell.Word{})
		for _, t := range trials {
			results = append(results, t.result)
		}
		return results
	})
	for n, call := range calls {
		if indexOf[n] < len(results) {
			flows.add(call, results[indexOf[n]])
		}
	}
}
