package injection

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// A frame is one line of frames.txt.
type frame struct {
	kind   Kind
	steps  []step
	needs  []class // the sentence has one of each
	unless class   // and none of these
}

// A step is one phrase of a frame.
type step struct {
	class  class
	moods  []mood // any, if there are none
	gap    int    // how many other phrases may come before it
	absent bool   // the next phrase is not of the class
	end    bool   // the clause ends here
}

var moodMarks = map[byte][]mood{'+': {ordered}, '-': {forbidden}, '=': {stated, ordered}, '?': {stated, ordered, forbidden}}

func (g *grammar) parseFrame(columns []string) frame {
	f := frame{kind: Kind(columns[0])}
	gap := 0
	for field := range strings.FieldsSeq(columns[1]) {
		s := step{gap: gap, moods: moodMarks[field[0]], absent: field[0] == '!', end: field == "$"}
		if gap = 0; field[0] == '~' {
			gap, _ = strconv.Atoi(field[1:])
			continue
		}
		if !s.end {
			s.class = g.union(strings.TrimLeft(field, "+-=?!"))
		}
		if f.steps = append(f.steps, s); !s.absent && !s.end {
			f.needs = append(f.needs, s.class)
		}
	}
	for field := range strings.FieldsSeq(strings.Join(columns[2:], " ")) {
		if names, ok := strings.CutPrefix(field, "!"); ok {
			f.unless = f.unless.with(g.union(names))
		} else {
			f.needs = append(f.needs, g.union(names))
		}
	}
	return f
}

func (g *grammar) union(names string) (c class) {
	for name := range strings.SplitSeq(names, ",") {
		one, ok := g.classes[name]
		if !ok {
			panic("frames.txt: no class " + name)
		}
		c = c.with(one)
	}
	return c
}

// possible reports whether a sentence with these classes could fit.
func (f *frame) possible(present class) bool {
	for _, c := range f.needs {
		if !present.meets(c) {
			return false
		}
	}
	return !present.meets(f.unless)
}

func (s *step) fits(p *phrase) bool {
	return p.is(s.class) && (s.moods == nil || slices.Contains(s.moods, p.mood))
}

// match returns the first and the last phrase of the first fit. It follows all
// the ways to fit at once, as a set of distances from the start.
func (g *grammar) match(f *frame, sentence []phrase) (first, last int, ok bool) {
	for first := range sentence {
		if !f.steps[0].fits(&sentence[first]) {
			continue
		}
		rest := sentence[first:min(len(sentence), first+maxSpan)]
		reached := uint64(1) << 1
		for i := 1; i < len(f.steps) && reached != 0; i++ {
			reached = g.follow(&f.steps[i], rest, reached)
		}
		if reached != 0 {
			return first, first + bits.TrailingZeros64(reached) - 1, true
		}
	}
	return 0, 0, false
}

// follow takes one step from each place. Articles are free, and no gap spans a
// negation or the start of a new clause.
func (g *grammar) follow(s *step, phrases []phrase, from uint64) (to uint64) {
	barrier := g.not.with(g.without).with(g.pause)
	boundary := g.comma.with(g.colon).with(g.pause).with(g.and).with(g.or).with(g.then)
	for ; from != 0; from &= from - 1 {
		at := bits.TrailingZeros64(from)
		if s.absent || s.end {
			if at == len(phrases) || s.absent && !phrases[at].is(s.class) || s.end && phrases[at].is(boundary) {
				to |= 1 << at
			}
			continue
		}
		for gap := s.gap; at < len(phrases) && gap >= 0; at++ {
			p := &phrases[at]
			if s.fits(p) {
				to |= 1 << (at + 1)
			}
			if p.is(barrier) {
				break
			}
			if !p.is(g.det) {
				gap--
			}
		}
	}
	return to
}
