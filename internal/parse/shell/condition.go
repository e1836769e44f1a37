package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// condition walks statements whose status decides what runs next.
func (w *walker) condition(in Word, stmts ...*syntax.Stmt) (out Word) {
	if len(stmts) == 1 && isFormality(stmts[0]) {
		return w.list(stmts, in)
	}
	w.choice.Test(func() { out = w.list(stmts, in) })
	return out
}

// isFormality reports whether a statement asks only if a name is that of a file.
func isFormality(s *syntax.Stmt) bool {
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		return len(c.Args) > 2 && len(c.Args) < 5 && slices.Contains([]string{"[", "test"}, c.Args[0].Lit()) &&
			slices.Contains([]string{"-f", "-e"}, c.Args[1].Lit())
	case *syntax.TestClause:
		test, ok := c.X.(*syntax.UnaryTest)
		return ok && (test.Op == syntax.TsRegFile || test.Op == syntax.TsExists)
	}
	return false
}

// never reports whether a condition is the command "false".
func never(stmts ...*syntax.Stmt) bool {
	if len(stmts) != 1 || stmts[0].Negated {
		return false
	}
	c, ok := stmts[0].Cmd.(*syntax.CallExpr)
	return ok && len(c.Args) == 1 && c.Args[0].Lit() == "false"
}

// branch walks code that may not run. Afterwards a variable that it set still
// derives from its earlier sources too. If the code is dead, it is as it was.
func (w *walker) branch(dead bool, walk func()) {
	outer := w.saved
	w.saved = map[string]saved{}
	walk()
	changed := w.saved
	w.saved = outer
	if !w.spend(&w.budget.expanded, len(changed)) { // each enclosing branch goes through them again
		return
	}
	for name, old := range changed {
		value := w.vars[name]
		if delete(w.vars, name); old.set {
			w.vars[name] = old.value
		}
		if !dead {
			w.set(name, Word{value.Text, value.Flow.With(old.value.Flow)})
		}
	}
}

func (w *walker) ifClause(c *syntax.IfClause, in Word) (out Word) {
	for ; c != nil; c = c.Else {
		w.condition(in, c.Cond...)
		w.branch(never(c.Cond...), func() { out = w.join(out, w.list(c.Then, in)) })
	}
	return out
}
