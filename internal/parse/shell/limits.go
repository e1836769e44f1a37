package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/internal/parse/limit"
)

const (
	// maxNesting bounds the depth of a syntax tree, and so the stack. A stage of
	// a pipeline or of an && list takes two levels.
	maxNesting = 2000
	// maxRecursion bounds the calls of one function that are open at once.
	maxRecursion = 2
	// maxFolder bounds a folder's name, which is copied into every path in it.
	maxFolder = 1024
)

var (
	limitNesting   = limit.Of(maxNesting, "levels of nested or chained shell syntax")
	limitRecursion = limit.Of(maxRecursion, "recursive calls")
	limitFolder    = limit.Of(maxFolder, "bytes in the name of a working folder")
)

const limitWork limit.Limit = "work for a shell script of its size"

// A budget keeps the work linear in the size of the script.
type budget struct {
	source   int // bytes that may still be walked a second time, for a loop or a call
	expanded int // bytes that variables, aliases and braces may still expand to; a value could double each line
}

func newBudget(script string) budget {
	return budget{source: 4 * len(script), expanded: 4 * len(script)}
}

// spend takes n from one part of the budget, and reports whether that much was left.
func (w *walker) spend(left *int, n int) bool { return limit.Spend(w.sys, left, n, limitWork) }

// afford charges for walking a node again.
func (w *walker) afford(n syntax.Node) bool {
	return w.spend(&w.budget.source, int(n.End().Offset())-int(n.Pos().Offset()))
}
