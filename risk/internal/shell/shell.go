// Package shell walks a shell script as a shell would, without running it. It
// follows variables, pipes, substitutions, redirections, loops and functions,
// takes every branch, and tells a [System] of each command and file.
package shell

import (
	"cmp"
	"maps"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/risk/internal/act"
	"github.com/skilltest/skilltest/risk/internal/code"
)

// A Word is a value: what is known of its text, in the spelling of package
// code, and the acts that it derives from.
type Word struct {
	Text string
	Flow act.Flow
}

// Unknown returns a word of which only the sources are known.
func Unknown(f act.Flow) Word { return Word{code.Hole, f} }

// A Place is where something happens.
type Place struct {
	Line int    // counted from 1
	Dir  string // where "cd" has led, or "" if nowhere
}

// A Command is a simple command that is not a function or an assignment.
type Command struct {
	Place
	Args  []Word // never empty
	Stdin Word
}

// A System gives meaning to what a script does.
type System interface {
	Run(c Command) (stdout Word)
	Read(at Place, name Word) Word
	List(at Place, pattern Word)
	Write(at Place, name, data Word)
	Getenv(at Place, name string) Word
}

const (
	// maxValue bounds what a variable expands to, or it could double each line.
	maxValue = 4096
	// maxFolder bounds a folder's name, which is copied into every path in it.
	maxFolder = 256
	// maxNesting bounds the brackets that are open at once, and so the stack.
	maxNesting = 2000
	// maxCalls bounds functions calling functions.
	maxCalls = 8
)

// Walk follows the script and reports whether it could be parsed. If it could
// not, the system has been told nothing.
func Walk(script string, stdin Word, sys System) (stdout Word, ok bool) {
	file, ok := parse(script)
	if !ok {
		return Word{}, false
	}
	w := walker{sys: sys, vars: map[string]Word{}, funcs: map[string]*syntax.Stmt{}, budget: 4*len(script) + maxValue}
	stdout = w.list(file.Stmts, stdin)
	for _, t := range w.traps { // what a trap adds is not followed
		if handler, ok := parse(strings.ReplaceAll(t.code, code.Hole, "$1")); ok {
			w.pinned = t.line
			w.list(handler.Stmts, Word{})
		}
	}
	return stdout, true
}

func parse(script string) (*syntax.File, bool) {
	if nestsTooDeeply(script) {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	return file, err == nil
}

func nestsTooDeeply(script string) bool {
	depth := 0
	for _, c := range []byte(script) {
		switch c {
		case '(', '{':
			if depth++; depth > maxNesting {
				return true
			}
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}

type walker struct {
	sys    System
	vars   map[string]Word
	funcs  map[string]*syntax.Stmt
	args   []Word // of the function being walked
	dir    string
	calls  int
	traps  []trap
	pinned int // the line of the trap being walked
	// budget is how many bytes of source may still be walked a second time,
	// for a loop or a call. It keeps the work linear.
	budget int
}

// A trap is code that runs when the script ends, with its variables as they are then.
type trap struct {
	code string
	line int
}

func (w *walker) at(n syntax.Node) Place { return Place{cmp.Or(w.pinned, int(n.Pos().Line())), w.dir} }

func (w *walker) afford(n syntax.Node) bool {
	w.budget -= int(n.End().Offset()) - int(n.Pos().Offset())
	return w.budget > 0
}

func (w *walker) list(stmts []*syntax.Stmt, in Word) (out Word) {
	for _, s := range stmts {
		out = join(out, w.stmt(s, in))
	}
	return out
}

// join is the output of two commands in turn.
func join(a, b Word) Word {
	flow := a.Flow.With(b.Flow)
	switch {
	case a.Text == "" || b.Text == "":
		return Word{a.Text + b.Text, flow}
	case len(a.Text) > maxValue:
		return Word{a.Text, flow}
	}
	return Word{a.Text + "\n" + b.Text, flow}
}

// isolated walks statements whose "cd" does not outlast them.
func (w *walker) isolated(stmts []*syntax.Stmt, in Word) Word {
	defer func(dir string) { w.dir = dir }(w.dir)
	return w.list(stmts, in)
}

func (w *walker) stmt(s *syntax.Stmt, in Word) Word {
	type output struct {
		name   Word
		stdout bool
	}
	var outputs []output
	for _, r := range s.Redirs {
		name := w.word(r.Word)
		switch {
		case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc:
			in = w.word(r.Hdoc)
		case r.Op == syntax.WordHdoc:
			in = name
		case isDescriptor(name.Text):
		case r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut:
			in = w.sys.Read(w.at(r), name)
		case r.Op == syntax.DplOut && IsSocket(name.Text): // both ways, as in a reverse shell
			in = w.sys.Read(w.at(r), name)
		default:
			outputs = append(outputs, output{name, r.N == nil || r.N.Value == "1"})
		}
	}
	out := w.command(s.Cmd, in)
	for _, o := range outputs {
		var data Word
		if o.stdout {
			data, out = out, data
		}
		w.sys.Write(w.at(s), o.name, data)
	}
	return out
}

func isDescriptor(name string) bool { return strings.Trim(name, "0123456789-") == "" }

// IsSocket reports whether a redirection to name opens a connection.
func IsSocket(name string) bool {
	return strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/")
}

func (w *walker) command(cmd syntax.Command, in Word) (out Word) {
	switch c := cmd.(type) {
	case nil:
		return in
	case *syntax.CallExpr:
		return w.call(c, in)
	case *syntax.BinaryCmd:
		return w.binary(c, in)
	case *syntax.Block:
		return w.list(c.Stmts, in)
	case *syntax.Subshell:
		return w.isolated(c.Stmts, in)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			w.list(c.Cond, in)
			out = join(out, w.list(c.Then, in))
		}
	case *syntax.WhileClause:
		w.list(c.Cond, in)
		return w.list(c.Do, in)
	case *syntax.ForClause:
		return w.loop(c, in)
	case *syntax.CaseClause:
		w.word(c.Word)
		for _, item := range c.Items {
			out = join(out, w.list(item.Stmts, in))
		}
	case *syntax.FuncDecl:
		if c.Name != nil {
			w.funcs[c.Name.Value] = c.Body
		}
		// What is never called still counts, but it changes nothing.
		if w.afford(c) && len(w.vars) < maxValue/16 {
			defer func(vars map[string]Word) { w.vars = vars }(maps.Clone(w.vars))
		}
		w.invoke(c.Body, nil, Word{})
	case *syntax.DeclClause:
		w.assign(c.Args)
	default:
		return Unknown(w.inside(c))
	}
	return out
}

func (w *walker) binary(c *syntax.BinaryCmd, in Word) Word {
	left := w.stmt(c.X, in)
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		return w.stmt(c.Y, left)
	}
	right := w.stmt(c.Y, in)
	if c.Op == syntax.OrStmt && left.Text != "" { // the right is only a fall-back
		return Word{left.Text, left.Flow.With(right.Flow)}
	}
	return join(left, right)
}

// inside walks the statements and words of any other construct.
func (w *walker) inside(node syntax.Node) (flow act.Flow) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			flow = flow.With(w.stmt(n, Word{}).Flow)
		case *syntax.Word:
			flow = flow.With(w.word(n).Flow)
		default:
			return true
		}
		return false
	})
	return flow
}

func (w *walker) loop(c *syntax.ForClause, in Word) (out Word) {
	each, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		w.inside(c.Loop)
		return w.list(c.Do, in)
	}
	items := w.fields(each.Items)
	if len(items) == 0 {
		items = []Word{Unknown(nil)}
	}
	for i, item := range items {
		if i == 0 || w.afford(c) {
			w.vars[each.Name.Value] = item
			out = join(out, w.list(c.Do, in))
		}
	}
	return out
}

func (w *walker) invoke(body *syntax.Stmt, args []Word, in Word) Word {
	defer func(args []Word, dir string) { w.args, w.dir = args, dir; w.calls-- }(w.args, w.dir)
	w.args = args
	w.calls++
	return w.stmt(body, in)
}

func (w *walker) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		value := w.word(a.Value)
		if a.Array != nil {
			for _, e := range a.Array.Elems {
				value = join(value, w.word(e.Value))
			}
		}
		if a.Name == nil || a.Naked {
			continue
		}
		if old := w.vars[a.Name.Value]; a.Append && a.Array != nil {
			value = join(old, value)
		} else if a.Append {
			value = Word{old.Text + value.Text, old.Flow.With(value.Flow)}
		}
		// An empty value is nearly always filled in later, in some branch.
		if value.Text == "" || len(value.Text) > maxValue {
			value.Text = code.Hole
		}
		w.vars[a.Name.Value] = value
	}
}
