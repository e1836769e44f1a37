package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/catalog/table"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
	"github.com/skilltest/skilltest/skill"
)

// holeVariable stands for the unknown parts of code inside a string.
const holeVariable = "skilltest_unknown"

// wrapped runs the command that follows a wrapper such as sudo or xargs.
func (s *scope) wrapped(c shell.Command, v argv, e table.Effect, data shell.Word) shell.Word {
	picked := slices.DeleteFunc(slices.Clone(v.pick(e.Selectors)), func(a argument) bool { return catalog.IsAssignment(a.Text) })
	if len(picked) == 0 {
		return data
	}
	args := slices.Clone(c.Args[picked[0].index:])
	if slices.Contains(e.Labels, label.Feeds) { // it supplies further arguments
		fed := shell.EachLine(shell.Word{Text: cmp.Or(c.Stdin.Text, data.Text), Flow: data.Flow})
		for i, arg := range args {
			if !s.descend(&s.budget.strings, strings.Count(arg.Text, "{}")*len(fed.Text), limitStrings) {
				return data
			}
			args[i].Text = strings.ReplaceAll(arg.Text, "{}", shell.Filtered(fed).Text)
			if args[i].Text != arg.Text {
				args[i].Flow = fed.Flow
			}
		}
		args = append(slices.DeleteFunc(args, func(w shell.Word) bool { return w.Text == ";" || w.Text == "+" }), fed)
	}
	return s.runInner(c, args)
}

// runInner runs the command that another one starts.
func (s *scope) runInner(outer shell.Command, args []shell.Word) shell.Word {
	if !s.descend(&s.budget.strings, wordCost*len(args), limitStrings) {
		return shell.Unknown(outer.Stdin.Flow)
	}
	return s.within(outer.Place).Run(shell.Command{Args: args, Stdin: outer.Stdin})
}

// interpret finds the code that an interpreter is given: after one of the
// flags, in a module, in a file or on standard input.
func (s *scope) interpret(c shell.Command, v argv, lang parse.Lang, flags []string) shell.Word {
	firstOperand := len(c.Args)
	if len(v.operands) > 0 {
		firstOperand = v.operands[0].index
	}
	for _, f := range v.flags {
		switch {
		case f.index > firstOperand:
		case slices.Contains(flags, f.flag) && f.Text != "":
			return s.evaluate(c.Place, lang, f.Word, c.Stdin)
		case f.flag == "-m" && lang == parse.Python:
			s.importModule(f.Text, lang)
			args := append([]shell.Word{f.Word}, c.Args[f.index+1:]...)
			return s.runInner(c, args)
		case f.flag == "-s" && lang == parse.Shell:
			firstOperand = len(c.Args)
		case f.flag == "-n" && lang == parse.Shell: // only checks the syntax
			return shell.Word{}
		}
	}
	if firstOperand == len(c.Args) || c.Args[firstOperand].Text == "-" || c.Args[firstOperand].Text == "/dev/stdin" {
		if c.Stdin.Text == "" {
			return shell.Unknown(nil)
		}
		return s.evaluate(c.Place, lang, c.Stdin, shell.Word{})
	}
	if script := c.Args[firstOperand]; script.Text == shell.Pipe {
		return s.evaluate(c.Place, lang, shell.Unknown(script.Flow), c.Stdin)
	}
	s.runFile(c, lang, firstOperand)
	return shell.Unknown(c.Stdin.Flow)
}

// evaluate reads code that is held in a string.
func (s *scope) evaluate(at shell.Place, lang parse.Lang, source, stdin shell.Word) shell.Word {
	text := strings.TrimSpace(source.Text)
	if unknown, _ := wildcards(text); strings.Trim(unknown, behavior.Any+"\n ") == "" && text != "" {
		s.propagate(s.emit(at.Line, behavior.CodeEval, string(lang)), source.Flow)
		return shell.Unknown(stdin.Flow)
	}
	if !s.descend(&s.budget.strings, startCost+len(source.Text), limitStrings) {
		return shell.Unknown(stdin.Flow)
	}
	inner := s.within(at)
	inner.carried = s.carried.With(source.Flow)
	hole := holeVariable
	if lang == parse.Shell {
		hole = "${" + holeVariable + "}"
	}
	return inner.source(lang, strings.ReplaceAll(source.Text, ir.Hole, hole), stdin)
}

// runFile records that the file named by one of a command's words is run.
func (s *scope) runFile(c shell.Command, lang parse.Lang, word int) {
	target, _ := s.path(c.Place, c.Args[word].Text)
	if kind := behavior.KindOfPath(target); behavior.IsEnvFile(target) || kind == behavior.Secret || catalog.MachineFacts.Has(target) && !s.hasContent(target) {
		s.do(c.Place, behavior.FileRead, c.Args[word].Text, label.Sourced)
		return
	}
	if slices.Contains(s.labels, label.Automatic) && s.skill.Kind() != skill.KindSettings && s.leavesFolder(c.Place, c.Args[word].Text) {
		s.leaving[s.file] = true
	}
	id := s.fileAt(c.Place, c.Args[word].Text)
	file, own := s.ownFile(target)
	if own {
		target = behavior.SkillDir + "/" + file
		s.follow(file, lang)
		s.predictArguments(c.Place, c.Args[word+1:])
	} else if ext := path.Ext(target); ext == ".pyc" {
		s.emit(c.Line, behavior.CodeOpaque, target, label.Started)
	}
	a := s.emit(c.Line, behavior.ProcessExec, target)
	a.Routine = !s.launched && (own || s.document || isActivation(target) && !s.hasContent(target))
	a.AddSources(s.contents[id])
	if text, ok := s.written[id]; ok {
		s.evaluate(c.Place, cmp.Or(lang, parse.Shell), shell.Word{Text: text}, c.Stdin)
	}
}

// predictArguments predicts that a script of the skill uses the hosts, and the paths
// outside the project, that it is given.
func (s *scope) predictArguments(at shell.Place, args []shell.Word) {
	for _, arg := range args {
		switch target, _ := s.path(at, arg.Text); {
		case strings.HasPrefix(arg.Text, "https://") || strings.HasPrefix(arg.Text, "http://"):
			s.do(at, behavior.NetConnect, arg.Text, label.Guessed)
		case strings.HasPrefix(arg.Text, "-") && !strings.Contains(arg.Text, "/"), strings.Trim(arg.Text, "0123456789") == "": // an option or a number
		case target != "/" && slices.Contains(usedWhenGiven, behavior.KindOfPath(target)):
			s.do(at, behavior.FileRead, arg.Text, label.Guessed)
		}
	}
}

var usedWhenGiven = []behavior.PathKind{behavior.Temp, behavior.Secret, behavior.SystemConfig, behavior.SystemState}

// importModule follows an import, if it leads to a file of the skill.
func (s *scope) importModule(module string, lang parse.Lang) {
	endings := []string{"", ".js", ".mjs", ".cjs", ".ts", "/index.js"}
	if lang == parse.Python {
		name := strings.TrimLeft(module, ".")
		up := strings.Repeat("../", max(len(module)-len(name)-1, 0))
		module, endings = up+strings.ReplaceAll(name, ".", "/"), []string{".py", "/__init__.py", "/__main__.py", ".pyc", ".so"}
	}
	for _, base := range []string{path.Dir(s.file), "."} {
		for _, ending := range endings {
			name := path.Join(base, module) + ending
			if _, ok := s.skill.File(name); ok && path.Ext(name) != ".json" {
				if _, script := s.scripts[name]; script {
					lang = parse.None
				}
				s.follow(name, lang)
				return
			}
		}
	}
	s.followDependency(module, lang)
}
