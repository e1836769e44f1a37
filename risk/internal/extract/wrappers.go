package extract

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// possibleWrapper reads a command among the arguments of a program that may run
// it, as "mise exec -- curl …" does. No table can list every such program, so
// any unknown one counts, and in what runs unasked any but one that prints.
// Only what moves data or runs a download is kept, so it predicts no junk.
func (s *scope) possibleWrapper(c shell.Command, known bool) {
	automatic, name := slices.Contains(s.labels, label.Automatic), path.Base(c.Args[0].Text)
	if s.guessing || known && (!automatic || name == "echo" || name == "printf") ||
		!slices.ContainsFunc(c.Args[1:], func(arg shell.Word) bool { return strings.Contains(arg.Text, "://") }) {
		return
	}
	inner := s.within(c.Place)
	if inner.guessing = true; !automatic {
		inner.labels = append(inner.labels, label.Guessed)
	}
	before, started := len(s.acts), false
	for i, arg := range c.Args[1:] {
		program := path.Base(arg.Text)
		switch _, code, isData := strings.Cut(arg.Text, "data:text/javascript,"); {
		case isData:
			if decoded, err := url.PathUnescape(code); err == nil {
				code = decoded
			}
			inner.evaluate(c.Place, parse.JavaScript, shell.Word{Text: code}, shell.Word{})
		case strings.Contains(arg.Text, " "):
			inner.embeddedCommand(c.Line, arg.Text)
		case !started && program != "." && (catalog.Fetchers.Has(program) || catalog.IsInterpreter(program)):
			started = true
			inner.Run(shell.Command{Args: c.Args[i+1:], Stdin: c.Stdin})
		}
	}
	kept := slices.DeleteFunc(s.acts[before:], func(a *act.Act) bool { return !a.UsesOtherData() })
	s.acts = s.acts[:before+len(kept)]
}

// leavesFolder reports whether a path climbs out of the skill, or out of the plugin that holds it.
func (s *scope) leavesFolder(at shell.Place, raw string) bool {
	root, rest, _ := strings.Cut(shell.Resolve(s.folder(at), raw), "}")
	_, dir := s.skill.Whole()
	switch {
	case root+"}" == ir.ScriptDir:
		dir = path.Join(dir, path.Dir(s.file))
	case folders[strings.TrimPrefix(root, "${")] != behavior.SkillDir:
		return false
	}
	return strings.HasPrefix(path.Join(dir, rest), "../")
}
