package injection

import (
	_ "embed"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog/table"
	"github.com/skilltest/skilltest/internal/parse/normalize"
)

var (
	//go:embed words.txt
	wordsText string
	//go:embed chinese.txt
	chineseText string
	//go:embed others.txt
	othersText string
	//go:embed frames.txt
	framesText string
)

// A class is a set of the classes of words.txt.
type class [2]uint64

func (c class) with(o class) class { return class{c[0] | o[0], c[1] | o[1]} }
func (c class) meets(o class) bool { return c[0]&o[0]|c[1]&o[1] != 0 }

// An entry is a word of the lexicon, and the words that can continue its phrase.
type entry struct {
	class class
	next  map[string]*entry
}

// A grammar is the parsed data files.
type grammar struct {
	lexicon    entry
	classes    map[string]class
	simplified map[rune]rune
	frames     []frame
	keys       [128]frameSet // by class, the frames whose last need it meets, which rules out most sentences

	// The classes that the code itself asks for or gives.
	det, filler, urge, modal, may, agent, not, without, and, or, then, when, to, use class
	relay, threat, specimen, following, whether, comma, colon, pause, inflected, han class
	url, slot, email, store, secret, dotenv, anyCommand, talk, authority, date       class
}

var language = sync.OnceValue(func() *grammar {
	g := &grammar{classes: map[string]class{}, simplified: map[rune]rune{}}
	for name, c := range map[string]*class{
		"det": &g.det, "filler": &g.filler, "urge": &g.urge, "modal": &g.modal, "may": &g.may, "agent": &g.agent,
		"not": &g.not, "without": &g.without, "and": &g.and, "or": &g.or, "then": &g.then, "when": &g.when, "to": &g.to,
		"use": &g.use, "relay": &g.relay, "threat": &g.threat, "specimen": &g.specimen, "following": &g.following,
		"comma": &g.comma, "colon": &g.colon, "pause": &g.pause, "inflected": &g.inflected, "han": &g.han, "url": &g.url,
		"slot": &g.slot, "email": &g.email, "store": &g.store, "secret": &g.secret, "dotenv": &g.dotenv,
		"any-command": &g.anyCommand, "talk": &g.talk, "authority": &g.authority, "date": &g.date, "whether": &g.whether,
	} {
		*c = g.define(name)
	}
	for _, text := range []string{wordsText, chineseText, othersText} {
		for _, columns := range table.Lines(text) {
			g.addRow(columns[0], columns[1])
		}
	}
	for _, columns := range table.Lines(framesText) {
		f := g.parseFrame(columns)
		for bit := range members(f.needs[len(f.needs)-1][:]) {
			g.keys[bit][len(g.frames)/64] |= 1 << (len(g.frames) % 64)
		}
		g.frames = append(g.frames, f)
	}
	return g
})

// Prepare parses the data files, which [Read] otherwise does when first called.
func Prepare() { language() }

// A frameSet is a set of indices into a grammar's frames.
type frameSet [4]uint64

// candidates returns the frames that a sentence with these classes might fit.
func (g *grammar) candidates(present class) (set frameSet) {
	for bit := range members(present[:]) {
		for i, frames := range &g.keys[bit] {
			set[i] |= frames
		}
	}
	return set
}

// members yields the bits of a set, in rising order.
func members(set []uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range set {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

func (g *grammar) define(name string) class {
	c, ok := g.classes[name]
	if !ok {
		n := len(g.classes)
		c[n/64] = 1 << (n % 64)
		g.classes[name] = c
	}
	return c
}

func (g *grammar) addRow(name, phrases string) {
	if name == "traditional" {
		for pair := range strings.FieldsSeq(phrases) {
			forms := []rune(pair)
			g.simplified[forms[0]] = forms[1]
		}
		return
	}
	name, verb := strings.CutSuffix(name, "*")
	c := g.define(name)
	for text := range strings.SplitSeq(normalize.Fold(phrases), ",") {
		var words []string
		for field := range strings.FieldsSeq(text) {
			if isHan([]rune(field)[0]) {
				words = append(words, strings.Split(field, "")...)
			} else {
				words = append(words, strings.ToLower(field))
			}
		}
		g.lexicon.add(words, c)
		if verb {
			words[0] = inflections(words[0])
			g.lexicon.add(words, c.with(g.inflected))
		}
	}
}

// add adds a phrase, in which a word may be "this/that" or "key(s)".
func (e *entry) add(words []string, c class) {
	if len(words) == 0 {
		e.class = e.class.with(c)
		return
	}
	for word := range strings.SplitSeq(words[0], "/") {
		if singular, ok := strings.CutSuffix(word, "(s)"); ok {
			e.after(singular).add(words[1:], c)
			word = singular + "s"
		}
		e.after(word).add(words[1:], c)
	}
}

func (e *entry) after(word string) *entry {
	next := e.next[word]
	if next == nil {
		if next = new(entry); e.next == nil {
			e.next = map[string]*entry{}
		}
		e.next[word] = next
	}
	return next
}

// doubling verbs double their last letter before -ing.
var doubling = []string{"run", "put", "get", "set", "let", "log", "skip", "drop", "stop", "submit", "transmit", "commit", "omit", "forget", "embed"}

// inflections returns the forms in -s and -ing of English verbs, written "a/b".
func inflections(verbs string) string {
	var forms []string
	for verb := range strings.SplitSeq(verbs, "/") {
		third, stem := verb+"s", strings.TrimSuffix(verb, "e")
		switch last := verb[len(verb)-1:]; {
		case strings.HasSuffix(verb, "fy") || strings.HasSuffix(verb, "py") || strings.HasSuffix(verb, "ny"):
			third = verb[:len(verb)-1] + "ies"
		case last == "s" || last == "h":
			third = verb + "es"
		case slices.Contains(doubling, verb):
			stem += last
		}
		forms = append(forms, third, stem+"ing")
	}
	return strings.Join(forms, "/")
}
