// Package powershell walks a PowerShell script without running it, as package
// shell does for a POSIX one. It follows aliases, variables, pipelines,
// functions and method calls, and takes every branch. It accepts any text.
package powershell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// A System gives meaning to what a script does.
type System interface {
	shell.System
	// Cmdlet runs a cmdlet, or a method, whose name then starts with a dot and
	// whose input is its receiver. Names and parameters are in lower case.
	Cmdlet(c shell.Command) shell.Word
	// Entry returns what a table or an object derives from by holding that key and value.
	Entry(key, value string) act.Flow
}

// A value is a word that may also be a list or a table.
type value struct {
	shell.Word
	items []shell.Word // of a list
	pairs []shell.Word // of a table, as the parameters that splatting it gives
	bare  bool         // it was written with no quotes, so it may be a command or an operator
}

func unknown(f act.Flow) value { return value{Word: shell.Unknown(f)} }

func literal(text string) value { return value{Word: shell.Word{Text: text}} }

type walker struct {
	scanner
	*state
	depth  int
	pinned int      // the line of the call or the string being walked
	given  act.Flow // what any parameter of the function being walked may hold
}

// state is what a script shares with its functions and its strings.
type state struct {
	sys    System
	vars   map[string]value
	funcs  map[string]function
	open   map[string]int // how many calls of each function are being walked
	budget budget
	choice shell.Choice
}

// Walk follows the script, and returns the sources of its output.
func Walk(script string, sys System) shell.Word {
	shared := &state{sys: sys, vars: map[string]value{}, funcs: map[string]function{}, open: map[string]int{}, budget: newBudget(script)}
	w := walker{scanner: scanner{text: script, line: 1}, state: shared}
	return w.statements(0).Word
}

func (w *walker) at() shell.Place {
	if w.pinned != 0 {
		return shell.Place{Line: w.pinned}
	}
	return shell.Place{Line: w.line}
}

// nested returns a walker of other text, whose acts happen on the current line.
func (w *walker) nested(text string) *walker {
	return &walker{scanner{text: text}, w.state, w.depth + 1, w.at().Line, w.given}
}

// statements walks up to the closing bracket, and returns all that they yield.
func (w *walker) statements(closer byte) (out value) {
	if w.isTooDeep() {
		return unknown(nil)
	}
	w.depth++
	defer func() { w.depth-- }()
	for n := 0; ; {
		w.skipSpace()
		switch c := w.peek(); {
		case w.done():
			return out
		case c == closer:
			w.next()
			return out
		case strings.IndexByte("\n;)}|", c) >= 0:
			w.next()
			continue
		}
		if v := w.pipeline(); n == 0 {
			out = v
		} else {
			out = w.list(out, v)
		}
		n++
	}
}

func (w *walker) pipeline() value {
	var in value
	for {
		in = w.element(in)
		if w.skipSpace(); w.peek() != '|' || w.take("||") {
			return in
		}
		w.next()
		w.skipLines()
		w.vars["_"] = value{Word: shell.EachLine(in.Word), items: in.items}
	}
}

// element walks an assignment, a command or an expression.
func (w *walker) element(in value) value {
	if name, part, operator := w.assignee(); operator != "" && !w.isTooDeep() {
		return w.assign(name, part, operator)
	}
	if w.takeWord("function") {
		w.define()
		return value{}
	}
	at := w.at()
	invoked := w.take("& ") || w.take(". ") || w.take("&")
	words, output := w.words()
	for len(words) > 0 && words[0].bare && slices.Contains(keywords, strings.ToLower(words[0].Text)) {
		words = words[1:]
	}
	var out value
	if len(words) > 0 && (invoked || words[0].bare && isName(words[0].Text)) {
		out = w.command(at, words, in)
	} else {
		out = w.expression(words)
	}
	if output.Text != "" {
		w.sys.Write(at, output, out.Word)
	}
	return out
}

func isConditional(keyword value) bool {
	return keyword.bare && slices.Contains([]string{"if", "elseif", "switch"}, strings.ToLower(keyword.Text))
}

func (w *walker) assign(name, part, operator string) value {
	w.skipLines()
	w.depth++
	var v value
	w.choice.Assign(strings.TrimPrefix(name, "$"), func() { v = w.pipeline() })
	w.depth--
	variable, isVariable := strings.CutPrefix(name, "$")
	if !isVariable || part != "" {
		v.Flow = v.Flow.With(w.sys.Entry(cmp.Or(part, name), v.Text))
	}
	if !isVariable { // an entry of a table
		return value{Word: shell.Unknown(v.Flow), pairs: []shell.Word{{Text: "-" + name}, v.Word}}
	}
	if operator == "+=" {
		v = unknown(w.vars[variable].Flow.With(v.Flow))
	}
	if v.bare = false; v.Text == "" {
		v.Text = ir.Hole
	}
	w.vars[variable] = v
	if name, ok := strings.CutPrefix(variable, "env:"); ok {
		w.sys.Setenv(w.at(), strings.ToUpper(name), v.Word)
	}
	return value{}
}

// words reads the rest of an element, and the file that its output goes to.
func (w *walker) words() (words []value, output shell.Word) {
	for {
		w.skipSpace()
		switch {
		case w.done() || strings.IndexByte("\n;|)}", w.peek()) >= 0 || w.take("&&"):
			return words, output
		case w.take("2>&1") || w.take("1>&2") || w.take(">&2") || w.take("*>&1"):
		case w.take(">>") || w.take(">"):
			w.skipSpace()
			output = asPath(w.term().Word)
		case len(words) > 0 && w.take(","):
			w.skipLines()
			words[len(words)-1] = w.list(words[len(words)-1], w.term())
		case len(words) > 0 && isConditional(words[len(words)-1]):
			w.choice.Test(func() { words = append(words, w.term()) })
		default:
			words = append(words, w.term())
		}
	}
}

func (w *walker) command(at shell.Place, words []value, in value) value {
	name := strings.ToLower(words[0].Text)
	if canonical, ok := aliases[name]; ok && (name != "curl" && name != "wget" || hasParameter(words)) {
		name = canonical
	}
	f, defined := w.funcs[name]
	cmdlet := isCmdlet(name)
	args := []shell.Word{asPath(words[0].Word)}
	flow := in.Flow
	for _, v := range words[1:] {
		flow = flow.With(v.Flow)
		switch {
		case v.bare && v.pairs != nil:
			args = append(args, v.pairs...)
		case v.bare && cmdlet && strings.HasPrefix(v.Text, "-"):
			parameter, _, _ := strings.Cut(v.Text, ":")
			args = append(args, shell.Word{Text: strings.ToLower(parameter)})
		case v.items != nil:
			for _, item := range v.items {
				args = append(args, asPath(shell.Word{Text: item.Text, Flow: v.Flow}))
			}
		default:
			args = append(args, asPath(v.Word))
		}
	}
	switch {
	case defined:
		// More recursion than this is followed only while the flow grows.
		repeats := w.open[name] >= maxRecursion && len(w.given.With(flow)) == len(w.given)
		if repeats || !w.spend(&w.budget.source, len(f.body)+len(f.parameters)) {
			return unknown(flow)
		}
		w.open[name]++
		defer func() { w.open[name]-- }()
		defer w.bind(f, words[1:])()
		call := w.nested(f.body)
		call.given = flow
		return unknown(call.statements('}').Flow)
	case name == "join-path" && len(words) > 2:
		parts := slices.DeleteFunc(words[1:], func(v value) bool { return v.bare && strings.HasPrefix(v.Text, "-") })
		return w.joined(parts, "/")
	case name == "convertfrom-json" && strings.HasPrefix(in.Text, "{") && w.spend(&w.budget.expanded, len(in.Text)):
		return table(in.Word)
	case name == "write-output":
		return w.joined(words[1:], " ")
	case cmdlet:
		args[0].Text = name
		return value{Word: w.sys.Cmdlet(shell.Command{Place: at, Args: args, Stdin: in.Word})}
	}
	return value{Word: w.sys.Run(shell.Command{Place: at, Args: args, Stdin: in.Word})}
}
