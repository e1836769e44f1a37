// Package shell walks a shell script as a shell would, without running it. It
// follows variables, pipes, substitutions, redirections, loops and functions,
// takes every branch, and tells a [System] of each command and file.
package shell

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/limit"
)

// A Word is a value: what is known of its text, in the spelling of package
// code, and the acts that it derives from.
type Word struct {
	Text string
	Flow act.Flow
}

// Unknown returns a word of which only the sources are known.
func Unknown(f act.Flow) Word { return Word{ir.Hole, f} }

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
	// Captured reports that the script does something with the output.
	Captured bool
	// Function reports that the script defines the command, but this call could not be followed.
	Function bool
}

// A System gives meaning to what a script does.
type System interface {
	limit.Meter
	Run(c Command) (stdout Word)
	Read(at Place, name Word) Word
	List(at Place, pattern Word)
	Write(at Place, name, data Word)
	Getenv(at Place, name string) Word
	Setenv(at Place, name string, value Word)
	// SourcedFile returns the text of a file that is sourced, if it is to be had.
	SourcedFile(at Place, name Word) (text string, ok bool)
	// ForkBomb reports a function that starts copies of itself side by side.
	ForkBomb(at Place, function string)
}

// Walk follows the script. If that cannot be parsed it returns the error of
// [Parse], and the system has been told of no command.
func Walk(script string, stdin Word, sys System, args ...Word) (stdout Word, err error) {
	w := walker{
		sys: sys, args: args, budget: newBudget(script), open: map[string][][]Word{}, called: map[string]bool{},
		vars: map[string]Word{}, funcs: map[string]function{}, aliases: map[string]string{}, files: map[string]Word{},
	}
	file, err := w.parse(script)
	if err != nil {
		return Word{}, err
	}
	stdout = w.list(file.Stmts, stdin)
	for i := 0; i < len(w.traps) && w.spend(&w.budget.source, len(w.traps[i].code)); i++ { // a trap may add another
		if handler, err := w.parse(strings.ReplaceAll(w.traps[i].code, ir.Hole, "$1")); err == nil {
			w.pinned = w.traps[i].line
			w.list(handler.Stmts, Word{})
		}
	}
	w.pinned = 0
	for len(w.deferred) > 0 { // the last comes first, as it may call those before it
		f := w.deferred[len(w.deferred)-1]
		w.deferred = w.deferred[:len(w.deferred)-1]
		w.walkUncalled(f)
	}
	return stdout, nil
}

func (w *walker) parse(script string) (*syntax.File, error) {
	file, err := Parse(script)
	if l, ok := errors.AsType[limit.Limit](err); ok {
		w.sys.Reached(l)
	} else if err == nil {
		w.noteCalls(file)
	}
	return file, err
}

type walker struct {
	sys    System
	vars   map[string]Word
	funcs  map[string]function
	args   []Word // of the function being walked
	dir    string
	depth  int // of statements, through calls
	traps  []trap
	pinned int // the line of the trap or of the "source" being walked

	aliases  map[string]string
	files    map[string]Word // the name that each descriptor is open on
	captured bool            // the output is piped, redirected or substituted
	fifos    bool            // a named pipe exists, so a pipeline may feed itself
	looping  bool            // the condition of a "while" is being walked
	circling bool            // such a pipeline is being walked

	open     map[string][][]Word // the arguments of each function's calls that are being walked
	saved    map[string]saved    // what to restore after the definition or branch being walked
	called   map[string]bool     // the commands that are given arguments somewhere
	deferred []function          // those of them that are functions
	choice   Choice
	budget   budget
}

// A trap is code that runs when the script ends, with its variables as they are then.
type trap struct {
	code string
	line int
}

func (w *walker) at(n syntax.Node) Place { return Place{cmp.Or(w.pinned, int(n.Pos().Line())), w.dir} }

func (w *walker) list(stmts []*syntax.Stmt, in Word) Word {
	outputs := make([]Word, len(stmts))
	for i, s := range stmts {
		outputs[i] = w.stmt(s, in)
	}
	return w.join(outputs...)
}

// join is the output of commands in turn.
func (w *walker) join(outputs ...Word) (out Word) {
	var texts []string
	size := 0
	for _, o := range outputs {
		if out.Flow = out.Flow.With(o.Flow); o.Text != "" {
			texts, size = append(texts, o.Text), size+len(o.Text)
		}
	}
	if len(texts) > 1 && !w.spend(&w.budget.expanded, size/limit.CopiesPerByte) {
		return Unknown(out.Flow)
	}
	out.Text = strings.Join(texts, "\n")
	return out
}

// capture walks statements in a subshell, for the sake of their output.
func (w *walker) capture(in Word, stmts ...*syntax.Stmt) Word {
	defer func(captured bool) { w.captured = captured }(w.captured)
	w.captured = true
	return w.isolated(stmts, in)
}

// isolated walks statements whose "cd" does not outlast them.
func (w *walker) isolated(stmts []*syntax.Stmt, in Word) Word {
	defer func(dir string) { w.dir = dir }(w.dir)
	return w.list(stmts, in)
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
		return w.ifClause(c, in)
	case *syntax.WhileClause:
		defer func(made bool) { w.choice.Made = made }(w.choice.Made)
		w.looping = true
		w.condition(in, c.Cond...)
		w.looping = false
		return w.list(c.Do, in)
	case *syntax.ForClause:
		return w.loop(c, in)
	case *syntax.CaseClause:
		w.choice.Test(func() { w.word(c.Word) })
		for _, item := range c.Items {
			w.branch(false, func() { out = w.join(out, w.list(item.Stmts, in)) })
		}
	case *syntax.FuncDecl:
		w.define(c)
	case *syntax.DeclClause:
		w.assign(c.Args)
		if !slices.ContainsFunc(c.Args, func(a *syntax.Assign) bool { return a.Name != nil }) && w.captured {
			return w.sys.Run(Command{Place: w.at(c), Args: []Word{{Text: "printenv"}}}) // it lists every variable
		}
	default:
		return Unknown(w.inside(c))
	}
	return out
}

func (w *walker) binary(c *syntax.BinaryCmd, in Word) Word {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		w.checkForkBomb(c)
		if w.fifos && !w.circling && w.afford(c) { // once round the loop, so that its end has reached its start
			w.circling = true
			defer func() { w.circling = false }()
			w.stmt(c.Y, w.capture(in, c.X))
		}
		return w.stmt(c.Y, w.capture(in, c.X))
	}
	left, right := w.condition(in, c.X), Word{}
	w.branch(c.Op == syntax.AndStmt && never(c.X), func() { right = w.stmt(c.Y, in) })
	if c.Op == syntax.OrStmt && left.Text != "" { // the right is only a fall-back
		return Word{left.Text, left.Flow.With(right.Flow)}
	}
	return w.join(left, right)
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

func (w *walker) loop(c *syntax.ForClause, in Word) Word {
	each, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		w.inside(c.Loop)
		return w.list(c.Do, in)
	}
	items := w.fields(each.Items)
	if len(items) == 0 {
		items = []Word{Unknown(nil)}
	}
	var outputs []Word
	for i, item := range items {
		if i == 0 || w.afford(c) {
			made := w.choice.Made
			if folder, all := strings.CutSuffix(item.Text, "/*"); all && !strings.HasSuffix(item.Text, AllFiles) {
				item.Text = folder + AllFiles
			}
			w.set(each.Name.Value, item)
			outputs = append(outputs, w.list(c.Do, in))
			w.choice.Made = made
		}
	}
	return w.join(outputs...)
}

func (w *walker) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		var value Word
		if a.Name == nil {
			value = w.word(a.Value)
		} else {
			w.choice.Assign(a.Name.Value, func() { value = w.word(a.Value) })
		}
		if a.Array != nil {
			items := []Word{value}
			for _, e := range a.Array.Elems {
				items = append(items, w.word(e.Value))
			}
			value = w.join(items...)
		}
		if a.Name == nil || a.Naked {
			continue
		}
		if old := w.vars[a.Name.Value]; a.Append && a.Array != nil {
			value = w.join(old, value)
		} else if a.Append {
			if value.Flow = old.Flow.With(value.Flow); w.spend(&w.budget.expanded, len(old.Text)/limit.CopiesPerByte) {
				value.Text = old.Text + value.Text
			}
		}
		// An empty value is nearly always filled in later, in some branch.
		if value.Text == "" {
			value.Text = ir.Hole
		}
		w.set(a.Name.Value, value)
		w.sys.Setenv(w.at(a), a.Name.Value, value)
	}
}
