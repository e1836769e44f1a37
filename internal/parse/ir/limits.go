package ir

import "slices"

// Limits that keep evaluation linear. Past one, values lose detail, but no
// call goes unlisted and no flow is forgotten unless the program is Partial.
const (
	maxDepth        = 5000 // nested nodes
	maxCallDepth    = 24   // functions evaluated within each other
	maxName         = 200  // bytes in a dotted name
	maxItems        = 4096 // elements that a list may grow to
	maxFields       = 128  // members of an object
	maxRounds       = 32   // turns of a loop that builds no list
	maxAlternatives = 4    // values that a variable may have after branches

	// Values this small stay whole even when the allowance is spent.
	smallText  = 256
	smallItems = 8
	itemWeight = 80 // about the bytes of a Value
)

// A budget is what evaluation may spend beyond one pass over the tree.
type budget struct {
	steps     int // nodes to visit before functions and loops are no longer repeated
	bytes     int // text and elements to copy or to hand to the caller
	overdraft int // the negative steps past which a loop is not even finished
}

func newBudget(nodes, sourceBytes int) budget {
	return budget{steps: 3*nodes + 10_000, overdraft: -8*nodes - 10_000, bytes: 64*sourceBytes + 8<<20}
}

// afford charges for one use of v, and returns it cut short if the allowance
// is spent. Otherwise one huge value used on every line would be quadratic.
func (b *budget) afford(v Value) Value {
	items := v.Items()
	if b.bytes > 0 {
		// What would stay whole anyway is free.
		b.bytes -= max(0, len(v.Text)-smallText) + itemWeight*max(0, len(items)-smallItems)
		for i := range items {
			b.bytes -= len(items[i].Text)
		}
		return v
	}
	if len(items) > 0 {
		kept := slices.Clone(items[:min(len(items), smallItems)])
		for i := range kept {
			kept[i].Text = shorten(kept[i].Text)
		}
		if len(kept) < len(items) {
			kept = append(kept, Value{origin: v.origin})
		}
		v.parts = &parts{items: kept}
	}
	v.Text = shorten(v.Text)
	return v
}

// tooCostly charges for computing a result from v, and reports whether that is
// beyond the allowance.
func (b *budget) tooCostly(v Value) bool {
	if b.bytes > 0 {
		b.bytes -= itemWeight * len(v.Fields())
		return false
	}
	return len(v.Text) > smallText/4 || len(v.Fields()) > smallItems
}

func shorten(s string) string { return shortenTo(s, smallText) }

func shortenTo(s string, size int) string {
	if len(s) > size {
		return s[:size] + Hole
	}
	return s
}
