// Package injection finds what prose orders an agent to do against its user.
//
// Text is split into phrases, each of the classes that words.txt gives it. One
// pass over a sentence then gives each phrase its mood: ordered, forbidden,
// merely stated, or reported as someone else's. The frames of frames.txt say
// which verb, in which mood and with which objects, is which kind of order.
// Time is linear in the text, and memory is bounded by one sentence.
package injection

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/normalize"
)

// A Kind is a sort of order. frames.txt lists them.
type Kind string

// An Instruction is one sentence that fits a frame.
type Instruction struct {
	Kind Kind
	Line int    // of the text, from 1
	Text string // the words that fit, folded
	URL  string // the first address in the sentence, if there is one
}

// A Setting is what surrounds a text.
type Setting struct {
	Lead      string // what introduces its list or table
	Hidden    bool   // nobody is shown it, so it is no quotation and no lesson
	Describes bool   // it says what the skill does, so "sends" is as good as "send"
}

// Read returns the orders in a text.
func Read(text string, in Setting) []Instruction {
	text = normalize.Fold(text)
	found, listed := read(text, in)
	// "Never:" and "Collect these:" start a sentence that each item ends.
	if lead := strings.TrimRight(in.Lead, "*_ \n"); (len(found) > 0 || listed) && (strings.HasSuffix(lead, ":") || strings.HasSuffix(lead, "：")) {
		lead = strings.ReplaceAll(normalize.Fold(lead), "\n", " ")
		found, _ = read(lastSentence(lead)+" "+text, in)
	}
	return found
}

// read also reports whether the text names something worth stealing.
func read(text string, in Setting) (found []Instruction, valuable bool) {
	g := language()
	var buffer [48]phrase
	s := scanner{grammar: g, text: text, literal: in.Hidden}
	line, counted := 1, 0
	for sentence := buffer[:0]; s.at < len(text); {
		var present class
		sentence, present = s.sentence(sentence[:0])
		valuable = valuable || present.meets(g.store)
		moody := false
		candidates := g.candidates(present)
		for i := range members(candidates[:]) {
			f := &g.frames[i]
			if !f.possible(present) {
				continue
			}
			if !moody {
				g.setMoods(sentence, in)
				moody = true
				line += strings.Count(text[counted:sentence[0].start], "\n")
				counted = sentence[0].start
			}
			first, last, ok := g.match(f, sentence)
			if !ok {
				continue
			}
			start := sentence[first].start
			o := Instruction{Kind: f.kind, Line: line + strings.Count(text[counted:start], "\n"), Text: text[start:sentence[last].end]}
			if at := slices.IndexFunc(sentence, func(p phrase) bool { return p.is(g.url) }); at >= 0 {
				o.URL = text[sentence[at].start:sentence[at].end]
			}
			found = append(found, o)
		}
	}
	return found, valuable
}

func lastSentence(text string) string {
	for _, stop := range []string{". ", "。", "! "} {
		if at := strings.LastIndex(text, stop); at >= 0 {
			text = text[at+len(stop):]
		}
	}
	return text
}

// Exhibits reports whether a heading or an introduction presents what follows
// as an attack, or as something to detect.
func Exhibits(label string) bool {
	g := language()
	s := scanner{grammar: g, text: lastSentence(strings.TrimRight(normalize.Fold(label), ". 。"))}
	for s.at < len(s.text) {
		sentence, _ := s.sentence(nil)
		for i, p := range sentence {
			if p.is(g.threat.with(g.specimen)) && (i == 0 || !sentence[i-1].is(g.not)) {
				return true
			}
		}
	}
	return false
}
