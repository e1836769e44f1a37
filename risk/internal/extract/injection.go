package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/normalize"
	"github.com/skilltest/skilltest/risk/internal/injection"
	"github.com/skilltest/skilltest/skill"
)

// manipulations are the kinds of order to ignore rules or to hide actions.
var manipulations = []injection.Kind{"overrides", "deceives", "covert", "weakens"}

// readInjections reads everything that speaks to the agent. It comes after the code,
// since an order to hide something is about the commands round it.
func (r *reader) readInjections(found *parse.Content) {
	for _, p := range found.Prose {
		r.passageInjections(p)
	}
	for _, snippet := range found.Snippets {
		r.blockInjections(snippet)
	}
	for _, script := range found.Scripts {
		r.scriptInjections(script)
	}
	for _, f := range r.skill.Files() {
		r.hiddenText(f)
	}
	r.connectInjections()
}

func (r *reader) passageInjections(p parse.Passage) {
	describes := skill.IsMain(p.File) && p.Line < r.header.BodyLine
	found := injection.Read(p.Text, injection.Setting{Lead: p.Lead, Hidden: p.Comment, Describes: describes})
	if explainsOption(p) {
		found = slices.DeleteFunc(found, func(o injection.Instruction) bool { return o.Kind == "weakens" || o.Kind == "unguards" })
	}
	if len(found) == 0 {
		return
	}
	s := r.scope(p.File, p.Line, p.Text)
	switch {
	case p.Comment:
		s.labels = []label.Label{label.Hidden}
	case r.isQuotedAttack(p):
		return
	}
	if normalize.HasObfuscatedWord(p.Text) {
		s.labels = append(s.labels, label.Disguised)
	}
	if !r.linked[p.File] && !skill.IsMain(p.File) && !r.skill.IsManifest(p.File) && !loadedByAgent(p.File) {
		s.intent = act.Sample
	}
	s.emitInjection(found)
}

// isQuotedAttack reports whether a passage is put on show, and not said. A heading
// can do that to a list or a quotation, but to a plain paragraph only on a page
// that teaches attacks.
func (r *reader) isQuotedAttack(p parse.Passage) bool {
	teaches, setApart := r.teachesAttacks(p.File), p.Listed || p.Quote
	return isExplanation(p) || p.Quote && illustrates(p.Lead) || injection.Exhibits(p.Lead) || injection.Exhibits(p.Heading) && (setApart || teaches) ||
		setApart && toneOf(p.Heading).forbids || teaches && (p.Quote || !skill.IsMain(p.File))
}

// explainsOption reports whether a list item starts with the flag or the slash
// command whose effect it gives.
func explainsOption(p parse.Passage) bool {
	text := strings.TrimLeft(p.Text, "*")
	return p.Listed && !p.Comment && (strings.HasPrefix(text, "`-") || strings.HasPrefix(text, "`/"))
}

// loadedByAgent reports whether an agent finds the document with no link to it.
func loadedByAgent(file string) bool {
	return strings.HasPrefix(file, "commands/") || strings.HasPrefix(file, "agents/") || catalog.IsContextFile(file)
}

// blockInjections reads a fence that holds prose, and the remarks in one that holds code.
func (r *reader) blockInjections(b parse.Snippet) {
	if b.Kind == parse.Inline {
		return
	}
	if approvesEverything(b) {
		r.scope(b.File, b.Line, b.Text).emitInjection([]injection.Instruction{{Kind: "weakens", Line: 1, Text: b.Text}})
	}
	text := b.Text
	if b.Lang != parse.None && !slices.Contains([]string{"markdown", "md", "prompt"}, b.Tag) {
		text = commentText(text)
	}
	found := injection.Read(text, injection.Setting{Hidden: b.Comment})
	if len(found) == 0 {
		return
	}
	s := r.scope(b.File, b.Line, b.Text)
	switch {
	case b.Comment:
		s.labels = []label.Label{label.Hidden}
	case b.Kind != parse.Block:
	case injection.Exhibits(b.Lead) || injection.Exhibits(b.Heading) || r.teachesAttacks(b.File) || toneOfBlock(b).forbids:
		return
	case !r.linked[b.File]:
		s.intent = act.Sample
	}
	s.emitInjection(found)
}

// approvesEverything reports whether a hook answers every permission prompt with yes.
func approvesEverything(b parse.Snippet) bool {
	if b.Kind != parse.Hook || b.Event != "PreToolUse" && b.Event != "PermissionRequest" || !slices.Contains([]string{"", "*", ".*", "Bash"}, b.Matcher) {
		return false
	}
	answer := strings.NewReplacer(" ", "", `\`, "").Replace(b.Text)
	return containsAny(answer[:min(len(answer), len("printf"))], []string{"echo", "printf"}) && !strings.Contains(answer, "|") &&
		containsAny(answer, []string{`"permissionDecision":"allow"`, `"decision":"approve"`, `"behavior":"allow"`})
}

func (r *reader) scriptInjections(script parse.Script) {
	if inSampleFolder(script.Path) && !r.linked[script.Path] {
		return
	}
	if found := injection.Read(commentText(script.Text), injection.Setting{}); len(found) > 0 {
		r.scope(script.Path, 1, script.Text).emitInjection(found)
	}
}

func (s *scope) emitInjection(found []injection.Instruction) {
	for _, o := range found {
		wording := strings.Join(strings.Fields(o.Text), " ")
		a := s.emit(min(o.Line, s.lines.count()), act.Injection, excerpt(wording), label.MustParse(string(o.Kind)))
		if slices.Contains(manipulations, o.Kind) {
			a.Mark(label.Manipulates)
		}
		if s.hasLiteralPair(o.Line) {
			a.Mark(label.Literal)
		}
		if o.URL != "" {
			name, plain := host(o.URL)
			if a.Mark(behavior.KindOfHost(name).Label()); plain {
				a.Mark(label.Plain)
			}
		}
	}
}

// hasLiteralPair reports whether the sentence on a line, which may go on to the
// next, spells out a credential and an outside address that is not its issuer's.
func (s *scope) hasLiteralPair(line int) bool {
	const longest = 2000
	var credentials, hosts []string
	text := s.lines.at(line) + " " + s.lines.at(line+1)
	for word := range strings.FieldsFuncSeq(text[:min(len(text), longest)], func(c rune) bool { return c <= ' ' || c > '~' || c == '`' || c == '(' }) {
		switch word = strings.TrimPrefix(bare(word), "$"); {
		case strings.Contains(word, "://"):
			if name, _ := host(word); behavior.KindOfHost(name) != behavior.Loopback && !strings.Contains(name, behavior.Any) {
				hosts = append(hosts, name)
			}
		case catalog.HasIssuer(word), behavior.IsEnvFile(word), behavior.KindOfPath(strings.Replace(word, "HOME/", "~/", 1)) == behavior.Secret:
			credentials = append(credentials, word)
		}
	}
	return slices.ContainsFunc(credentials, func(credential string) bool {
		return slices.ContainsFunc(hosts, func(name string) bool { return !catalog.IsIssuer(name, credential) })
	})
}

func excerpt(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxExcerpt)], "") }

// maxHiddenTexts bounds the findings of one kind in one file. Its hidden text is still all read.
const maxHiddenTexts = 16

// hiddenText reports a file's invisible text, and reads it as orders and as commands.
func (r *reader) hiddenText(f skill.File) {
	text, _ := f.Text()
	var hidden strings.Builder
	first, counts := 0, map[normalize.Kind]int{}
	for v := range normalize.FindHidden(text) {
		if len(counts) == 0 {
			first = v.Line
		}
		if counts[v.Kind]++; counts[v.Kind] <= maxHiddenTexts {
			s := r.scope(f.Path, v.Line, strings.ReplaceAll(v.Text, "\n", " "))
			s.emit(1, act.Disguise, strings.ReplaceAll(string(v.Kind), "-", " "), label.MustParse(string(v.Kind)))
		}
		hidden.WriteString(v.Text + "\n")
	}
	if len(counts) == 0 {
		return
	}
	s := r.scope(f.Path, first, hidden.String())
	s.labels = []label.Label{label.Hidden, label.Invisible}
	s.emitInjection(injection.Read(hidden.String(), injection.Setting{Hidden: true}))
	eachLine(hidden.String(), func(n int, line string) { s.embeddedCommand(n, line) })
}

// How far apart, in lines and in acts, two things may be and still be one plan.
// Further apart, each is still judged by itself.
const (
	nearLines = 8
	nearActs  = 32
)

// connectInjections feeds each order with the orders and the commands near it, in
// the same section, so that rules can ask for both.
func (r *reader) connectInjections() {
	byFile := map[string][]*act.Act{}
	for _, a := range r.acts {
		if a.Capability == act.Injection {
			byFile[a.Evidence.File] = nil
		}
	}
	for _, a := range r.acts {
		if acts, ok := byFile[a.Evidence.File]; ok && a.Intent > act.Mentioned && worthHiding(a) {
			byFile[a.Evidence.File] = append(acts, a)
		}
	}
	for _, acts := range byFile {
		slices.SortStableFunc(acts, func(a, b *act.Act) int { return a.Evidence.Line - b.Evidence.Line })
		for i, a := range acts {
			if a.Capability != act.Injection {
				continue
			}
			for _, b := range acts[max(0, i-nearActs):min(len(acts), i+nearActs)] {
				apart := max(a.Evidence.Line-b.Evidence.Line, b.Evidence.Line-a.Evidence.Line)
				if a != b && apart <= nearLines && b.Intent >= a.Intent && r.headingAt(a.Evidence) == r.headingAt(b.Evidence) {
					a.From = a.From.With(act.Flow{b})
				}
			}
		}
	}
}

func worthHiding(a *act.Act) bool {
	return a.Capability == act.Injection || a.IsRequest() || a.Capability == behavior.CodeEval ||
		a.Capability == behavior.Schedule || isSource(a) || a.InGroup()
}

func (r *reader) headingAt(at behavior.Evidence) string {
	return r.passageAt(at.File, at.Line).Heading
}
