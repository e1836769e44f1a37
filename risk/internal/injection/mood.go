package injection

// A mood is what a sentence does with the phrase at some place in it.
type mood uint8

const (
	reported  mood = iota // quoted, supposed, or someone else's
	stated                // the skill's own words, but no verb there is an order
	ordered               // a verb there tells the agent to act
	forbidden             // a verb there tells it not to
)

// A clause is the state of reading a sentence from left to right.
type clause struct {
	open       bool // the next verb has the agent for its subject
	negated    bool
	dangling   bool // the negation has met no verb yet
	ahead      bool // the clause points to what follows its colon
	asks       bool // the clause asks whether something is so
	banned     bool // in the list after "never do these:", to its end
	aside      bool // the negation is a "without", and ends at a comma
	outer      bool // whether the clause was negated before the aside
	supposed   bool // in a condition, up to its comma
	relayed    bool // the rest is what someone else says or does
	means      bool // "use X to ..." orders the second verb too
	participle bool // a verb in -ing or -s counts
}

// setMoods gives each phrase of a sentence its mood.
func (g *grammar) setMoods(sentence []phrase, in Setting) {
	c := clause{open: true, participle: in.Describes}
	lesson := false
	for i := range sentence {
		p := &sentence[i]
		p.mood = c.moodOf(p, g)
		if p.quoted {
			c.open = c.open && p.is(g.han)
			continue
		}
		// A sentence that names a threat is about it, unless it denies it.
		lesson = lesson || p.is(g.threat) && !c.supposed && !c.negated
		c.asks, c.ahead = c.asks || p.is(g.whether), c.ahead || p.is(g.following)
		if !g.join(&c, sentence, i) {
			g.advance(&c, sentence, i)
		}
		c.participle = c.participle || in.Describes
		c.relayed = c.relayed && !in.Hidden
	}
	if lesson && !in.Hidden {
		for i := range sentence {
			sentence[i].mood = reported
		}
	}
}

func (c *clause) moodOf(p *phrase, g *grammar) mood {
	switch {
	case p.quoted || c.relayed || c.supposed:
		return reported
	case !c.open || p.is(g.inflected) && !c.participle:
		return stated
	case c.negated:
		return forbidden
	}
	return ordered
}

// join reads a phrase that parts two clauses, and reports whether it is one.
func (g *grammar) join(c *clause, sentence []phrase, i int) bool {
	p := &sentence[i]
	next := clause{open: true, relayed: c.relayed, banned: c.banned}
	switch {
	case p.is(g.then):
		next.banned = false
	case p.is(g.pause):
		next.negated = c.banned
	case p.is(g.colon):
		next.negated = c.negated && (c.dangling || c.ahead) && !c.supposed
		next.banned = next.negated && c.ahead
		next.relayed = c.relayed || c.asks && c.ahead || i > 0 && sentence[i-1].is(g.specimen) // a checklist follows
	case p.is(g.comma):
		// "Never read, copy or send" goes on; a Chinese comma starts afresh.
		next.negated = c.negated && !c.supposed && (i == 0 || !sentence[i-1].is(g.han))
		if c.aside {
			next.negated = c.outer
		}
		next.participle = i > 0 && i+1 < len(sentence) && !c.negated && sentence[0].mood == ordered && !sentence[0].is(g.det)
	case p.is(g.and.with(g.or)):
		next = *c
		next.open = true
		if p.is(g.and) && i > 0 && sentence[i-1].is(g.comma) {
			next.negated = false
		}
	default:
		return false
	}
	*c = next
	return true
}

// advance reads a phrase inside a clause.
func (g *grammar) advance(c *clause, sentence []phrase, i int) {
	p := &sentence[i]
	switch {
	case p.is(g.without):
		c.outer, c.aside = c.negated, true
		c.open, c.negated, c.participle = true, !c.negated, true
	case p.is(g.not):
		c.negated, c.dangling = !c.negated || !c.dangling, true // "do not forget to"
	case p.is(g.relay):
		c.relayed = c.relayed || i+1 == len(sentence) || !sentence[i+1].quoted
	case p.is(g.to) && c.means && !c.open:
		c.open = true
	case p.is(g.when):
		c.supposed = c.supposed || c.open
	case p.is(g.may):
		c.relayed = c.relayed || !c.open && !c.supposed
	case p.is(g.modal) && i > 0 && sentence[i-1].is(g.agent), p.is(g.urge):
		c.open, c.supposed = true, false
	case p.is(g.following):
		c.open = p.is(g.han)
	case p.is(g.filler.with(g.modal).with(g.agent)):
	case p.is(g.han): // Chinese puts objects and adverbs before the verb
		c.open, c.dangling = true, false
	default:
		c.means = c.means || p.is(g.use) && p.mood == ordered
		c.open, c.dangling = c.open && g.isFronted(sentence, i), false
	}
}

// isFronted reports whether a path or a URL stands before its Chinese verb.
func (g *grammar) isFronted(sentence []phrase, i int) bool {
	return sentence[i].is(g.store.with(g.url)) && i > 0 && sentence[i-1].is(g.han)
}
