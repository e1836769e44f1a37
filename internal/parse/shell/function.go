package shell

import (
	"cmp"

	"mvdan.cc/sh/v3/syntax"
)

// A function is a body, and the line that sourced it if it is from another file.
type function struct {
	name   string
	body   *syntax.Stmt
	pinned int
	walked *bool
}

// saved is the state of a variable before a definition or a branch changed it.
type saved struct {
	value Word
	set   bool
}

func (w *walker) set(name string, value Word) {
	if _, done := w.saved[name]; w.saved != nil && !done {
		old, set := w.vars[name]
		w.saved[name] = saved{old, set}
	}
	w.vars[name] = value
}

// define notes a function. One that is called is walked with its arguments.
// What is never called still counts, so any other is walked with none.
func (w *walker) define(c *syntax.FuncDecl) {
	f := function{body: c.Body, pinned: w.pinned, walked: new(bool)}
	if c.Name != nil {
		f.name = c.Name.Value
		w.funcs[f.name] = f
	}
	if w.called[f.name] {
		w.deferred = append(w.deferred, f)
	} else {
		w.walkUncalled(f)
	}
}

// walkUncalled walks a function unless a call has, and then undoes its assignments.
func (w *walker) walkUncalled(f function) {
	if !*f.walked {
		w.branch(true, func() { w.invoke(f, nil, Word{}) })
	}
}

// noteCalls adds the names of a file's commands to those that are called.
func (w *walker) noteCalls(file *syntax.File) {
	syntax.Walk(file, func(n syntax.Node) bool {
		if c, ok := n.(*syntax.CallExpr); ok && len(c.Args) > 1 {
			w.called[c.Args[0].Lit()] = true
		}
		return true
	})
}

// mayCall reports whether a call is to be followed, and charges for it.
func (w *walker) mayCall(f function, args []Word) bool {
	open := w.open[f.name]
	if len(open) < maxRecursion {
		return w.afford(f.body)
	}
	last := open[len(open)-1]
	for i, arg := range args {
		if i < len(last) && arg.Text == last[i].Text && len(last[i].Flow.With(arg.Flow)) == len(last[i].Flow) {
			continue // it has been walked with this
		}
		if w.sys.Dropped(limitRecursion, arg.Text); len(arg.Flow) > 0 {
			w.sys.Reached(limitRecursion)
		}
	}
	return false
}

func (w *walker) invoke(f function, args []Word, in Word) Word {
	defer func(args []Word, dir string, pinned int) {
		w.args, w.dir, w.pinned = args, dir, pinned
		w.open[f.name] = w.open[f.name][:len(w.open[f.name])-1]
	}(w.args, w.dir, w.pinned)
	w.args, *f.walked = args, true
	if f.pinned != 0 {
		w.pinned = cmp.Or(w.pinned, f.pinned)
	}
	w.open[f.name] = append(w.open[f.name], args)
	return w.stmt(f.body, in)
}

// source walks a file of the skill as a part of this script.
func (w *walker) source(c *syntax.CallExpr, name Word, args []Word) {
	f := function{name: "source " + name.Text, pinned: w.at(c).Line, walked: new(bool)}
	if len(w.open[f.name]) > 0 { // a cycle, whose every file is being walked
		return
	}
	text, _ := w.sys.SourcedFile(w.at(c), name)
	if file, err := w.parse(text); err == nil && text != "" {
		more := newBudget(text)
		w.budget = budget{w.budget.source + more.source, w.budget.expanded + more.expanded}
		f.body = &syntax.Stmt{Cmd: &syntax.Block{Stmts: file.Stmts}}
		w.invoke(f, args, Word{})
	}
}

// checkForkBomb reports a pipe from the function being walked into itself.
func (w *walker) checkForkBomb(pipe *syntax.BinaryCmd) {
	callee := func(s *syntax.Stmt) string {
		if c, ok := s.Cmd.(*syntax.CallExpr); ok && len(c.Args) == 1 {
			return c.Args[0].Lit()
		}
		return ""
	}
	if name := callee(pipe.X); name != "" && len(w.open[name]) > 0 && name == callee(pipe.Y) {
		w.sys.ForkBomb(w.at(pipe), name)
	}
}
