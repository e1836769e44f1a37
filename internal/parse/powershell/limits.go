package powershell

import "github.com/skilltest/skilltest/internal/parse/limit"

const (
	maxItems     = 32   // bounds what is remembered of a list
	maxNesting   = 1000 // bounds the stack
	maxRecursion = 2    // bounds the calls of one function that are open at once
)

var (
	limitItems   = limit.Of(maxItems, "items in a PowerShell list")
	limitNesting = limit.Of(maxNesting, "levels of nested PowerShell")
)

const limitWork limit.Limit = "work for a PowerShell script of its size"

// A budget keeps the work linear in the size of the script.
type budget struct {
	source   int // bytes of functions that may still be walked again
	expanded int // bytes of text that may still be built or read from variables; a value could double each line
}

func newBudget(script string) budget {
	return budget{source: 4 * len(script), expanded: 8 * len(script)}
}

// spend takes n from one part of the budget, and reports whether that much was left.
func (s *state) spend(left *int, n int) bool { return limit.Spend(s.sys, left, n, limitWork) }

// isTooDeep reports whether what opens here must be read as if it stood outside.
func (w *walker) isTooDeep() bool {
	if w.depth > maxNesting {
		w.sys.Reached(limitNesting)
	}
	return w.depth > maxNesting
}

// size is the length of all the text in a value.
func (v value) size() int {
	n := len(v.Text)
	for _, item := range v.items {
		n += len(item.Text)
	}
	for _, pair := range v.pairs {
		n += len(pair.Text)
	}
	return n
}
