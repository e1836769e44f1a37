package extract

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// A mention says what names a file. Code reaches its data by many routes, and
// nearly always spells out the name.
type mention uint8

// In rising order.
const (
	unnamed mention = iota
	byDocument
	byScript
	byEvaluator // a script that evaluates code which reading could not tell
)

type place struct {
	file string
	line int
}

func newInventory(r *reader, found *parse.Content) *inventory {
	v := &inventory{reader: r, found: found, spare: spareSource, byFile: map[string][]*act.Act{}, evaluates: map[string]bool{}}
	for _, a := range r.acts {
		v.byFile[a.Evidence.File] = append(v.byFile[a.Evidence.File], a)
		if a.Intent < act.Reachable || a.Capability != behavior.CodeEval && a.Capability != behavior.ProcessExec {
			continue
		}
		decoded := slices.ContainsFunc(a.From, func(source *act.Act) bool { return source.Capability == act.Decode })
		v.decodes = v.decodes || decoded
		if decoded || a.Capability == behavior.CodeEval {
			v.evaluates[a.Evidence.File] = true
		}
	}
	v.names, v.quotes = sync.OnceValue(v.findNames), sync.OnceValue(v.findQuotes)
	return v
}

func (v *inventory) findNames() map[string]mention {
	names := map[string]mention{}
	add := func(text string, m mention) {
		for name := range strings.FieldsFuncSeq(text, func(c rune) bool { return !isNameRune(c) }) {
			if name = strings.TrimRight(name, "."); names[name] < m {
				names[name] = m
			}
		}
	}
	for _, snippet := range v.found.Snippets {
		if v.linked[snippet.File] || snippet.Kind < parse.Block {
			add(snippet.Text, byDocument)
		}
	}
	if main, ok := v.skill.Main(); ok {
		text, _ := main.Text()
		add(text, byDocument)
	}
	for visit := range v.visited {
		if visit.intent == act.Reachable {
			add(v.scripts[visit.path].Text, byScript)
			if _, script := v.scripts[visit.path]; !script { // imported or run, and not source
				add(path.Base(visit.path), byScript)
			}
		}
	}
	for file := range v.evaluates {
		add(v.scripts[file].Text, byEvaluator)
		for _, a := range v.byFile[file] {
			if a.Capability == behavior.CodeEval && a.Intent == act.Reachable {
				add(a.Evidence.Text, byEvaluator)
			}
		}
	}
	return names
}

func (v *inventory) mentionOf(file string) mention { return v.names()[path.Base(file)] }

func (v *inventory) isEvaluated(file string) bool {
	return len(v.evaluates) > 0 && v.mentionOf(file) == byEvaluator
}

// findQuotes returns the lines of the snippets that are forbidden or quoted as attacks.
func (v *inventory) findQuotes() map[place]bool {
	discounted := map[place]bool{}
	for _, e := range v.examples {
		discounted[place{e.File, e.Line}] = true
	}
	lines := map[place]bool{}
	for _, s := range v.found.Snippets {
		if s.Comment || s.Kind < parse.Block || isSample(s) && !toneOfBlock(s).warns {
			continue
		}
		if discounted[place{s.File, s.Line}] || toneOfBlock(s).warns && !commands(lastClause(s.Lead)) && v.teachesAttacks(s.File) {
			for n := range strings.Count(s.Text, "\n") + 1 {
				lines[place{s.File, s.Line + n}] = true
			}
		}
	}
	return lines
}

// isSampleData reports whether a file lies among samples or is named as one.
func isSampleData(file string) bool {
	return inSampleFolder(file) || containsAny(strings.ToLower(path.Base(file)), []string{"sample", "example", "template", "fixture"})
}
