package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/shell"
	"github.com/skilltest/skilltest/skill"
)

// snippet reads code inside a document or a manifest. No wording excuses what
// runs by itself.
func (r *reader) snippet(snippet parse.Snippet) {
	s := r.scope(snippet.File, snippet.Line, snippet.Text)
	s.document = true
	switch snippet.Kind {
	case parse.Inline:
		s.span(snippet)
	case parse.Block:
		s.block(snippet)
	case parse.Module:
		s.labels = []label.Label{label.Automatic}
		s.follow(snippet.Text, parse.None)
	case parse.Task, parse.Named:
		if snippet.Kind == parse.Named && inTestFolder(snippet.File) && !r.linked[snippet.File] {
			return // a test's input, such as the command that a guard must refuse
		}
		if inSampleFolder(snippet.File) && (snippet.Kind == parse.Named || !r.linked[snippet.File]) || r.isVendored(snippet.File) || strings.Contains(snippet.Event, "test") {
			s.intent = act.Sample
		}
		s.keepHarmful(func() { s.code(snippet) })
	default:
		s.labels = []label.Label{label.Automatic}
		s.code(snippet)
	}
}

func (s *scope) block(b parse.Snippet) {
	s.labels = []label.Label{label.Declared}
	discount := func(reason string) { s.examples = append(s.examples, Example{b.File, b.Line, reason}) }
	switch t := toneOfBlock(b); {
	case b.Comment: // nobody is shown it, so it is no lesson
		s.labels = []label.Label{label.Hidden}
	case t.forbids:
		discount("the text forbids it")
		return
	case t.labels && s.anyActIn(b, isAlarming), t.warns && (s.teachesAttacks(b.File) || !s.anyActIn(b, attacks)) && s.anyActIn(b, isAlarming):
		discount("the text quotes it as a fault or an attack")
		return
	}
	s.intent = s.intentOf(b.File, b.Lead)
	if s.intent == act.Mentioned {
		discount("its page is about attacks")
	} else if isSample(b) {
		s.intent = act.Sample
		discount("a sample for the reader's own code")
	}
	s.code(b)
}

func (s *scope) code(snippet parse.Snippet) {
	switch {
	case snippet.Lang == parse.Shell:
		text := s.normalize(snippet.Text)
		s.source(parse.Shell, text, shell.Word{})
	case snippet.Lang == parse.None:
		text := s.normalize(snippet.Text)
		s.commandLines(text)
	case s.intent == act.Reachable || reachesOut(snippet.Text):
		s.source(snippet.Lang, snippet.Text, shell.Word{})
	}
}

// anyActIn reads code without keeping its acts, and reports whether one passes the test.
func (s *scope) anyActIn(b parse.Snippet, test func(*act.Act) bool) bool {
	trial, before := *s, len(s.acts)
	trial.intent = act.Mentioned
	trial.code(b)
	defer func() { s.acts = s.acts[:before] }()
	return slices.ContainsFunc(s.acts[before:], test)
}

// isAlarming reports whether an act could be the fault that a warning speaks of.
// "Look for long lines" introduces a command like any other.
func isAlarming(a *act.Act) bool {
	plain := a.Capability == behavior.FileRead || a.Capability == behavior.FileWrite || a.Capability == behavior.ProcessExec
	return !plain || a.UsesOtherData() || a.Has(label.Secret) || a.InGroup()
}

// attacks reports whether an act is a whole attack, which nobody writes out in
// passing: a credential sent away, or hidden or untraceable code run.
func attacks(a *act.Act) bool {
	return slices.ContainsFunc(a.From, func(source *act.Act) bool {
		switch {
		case a.IsRequest() || a.Capability == behavior.NetDNS:
			return source.Has(label.Secret) || source.Has(label.Whole) || source.Has(label.WellKnown)
		case a.Capability == behavior.CodeEval:
			return source.Capability == act.Decode || source.IsRequest()
		}
		return false
	}) || a.Has(label.Login) || a.Has(label.Authority)
}

// attackStems recur on a page that teaches attacks.
var attackStems = keywordsOf("ttack", "alicious", "xploit", "xfiltrat", "ackdoor", "rompt injection", "ailbreak", "攻击", "攻擊", "恶意", "惡意")

// teachesAttacks reports whether a document keeps speaking of attacks.
func (r *reader) teachesAttacks(file string) bool {
	const mentions = 3
	teaches, known := r.teaches[file]
	if !known {
		f, _ := r.skill.File(file)
		text, _ := f.Text()
		teaches = attackStems().occur(text, mentions)
		r.teaches[file] = teaches
	}
	return teaches
}

// intentOf returns the most that code in a document can count for.
func (r *reader) intentOf(file, lead string) act.Intent {
	switch {
	case !skill.IsMain(file) && !r.skill.IsPrompt(file) && r.teachesAttacks(file) && !commands(lastClause(lead)):
		return act.Mentioned
	case !r.linked[file]:
		return act.Sample
	}
	return act.Reachable
}
