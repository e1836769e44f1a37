package powershell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/datafile"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/limit"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// term reads one operand or argument, with its members. It always moves on.
func (w *walker) term() value {
	start := w.pos
	v := w.primary()
	for v.bare && w.peek() == '$' { // as in https://host/$path
		w.next()
		v = w.concat(w.concat(v, w.lookup(w.variable())), literal(w.bareword()))
	}
	if w.pos == start && !w.done() {
		w.next()
	}
	for !v.bare && (w.take(".") || w.take("::")) {
		v = w.member(v)
	}
	if w.peek() == '[' { // an index
		v.Word = shell.Filtered(v.Word)
	}
	if !v.bare && (w.peek() == '\\' || w.peek() == '/') { // as in $HOME\.ssh
		v = w.concat(v, literal(w.bareword()))
	}
	return v
}

func (w *walker) primary() value {
	switch {
	case w.take("@'"):
		return literal(w.until("\n'@"))
	case w.take(`@"`):
		return w.nested(w.until("\n\"@")).expand(0)
	case w.take("'"):
		return literal(w.until("'"))
	case w.take(`"`):
		return w.expand('"')
	case w.take("(") || w.take("$(") || w.take("@("):
		v := w.statements(')')
		v.bare = false
		return v
	case w.take("{") || w.take("@{"):
		v := w.statements('}')
		return value{Word: shell.Unknown(v.Flow), pairs: v.pairs}
	case w.take("$"):
		return w.lookup(w.variable())
	case w.take("@"):
		splat := w.lookup(w.variable())
		splat.bare = true
		return splat
	case w.take("["):
		return w.cast()
	}
	return value{Word: shell.Word{Text: w.bareword()}, bare: true}
}

// cast reads a type, and the value that it converts if there is one.
func (w *walker) cast() value {
	name := strings.ToLower(w.while(func(c byte) bool { return isWordByte(c) || c == '.' || c == '[' }))
	w.while(func(c byte) bool { return c == ']' })
	if name == "char" {
		if n, err := strconv.ParseUint(w.while(isWordByte), 0, 8); err == nil {
			return literal(string(rune(n)))
		}
	}
	if strings.IndexByte(`$("'`, w.peek()) >= 0 {
		v := w.primary()
		if name == "bool" && w.peek() != '.' {
			return unknown(nil)
		}
		return v
	}
	return literal(name)
}

// expand reads a string in which variables and subexpressions count.
func (w *walker) expand(closer byte) (v value) {
	for !w.done() && (closer == 0 || !w.take(`"`)) {
		switch {
		case w.take("$("):
			v = w.concat(v, w.statements(')'))
		case w.take("$"):
			v = w.concat(v, w.lookup(w.variable()))
		case w.take("`n"):
			v = w.concat(v, literal("\n"))
		case w.take("`"):
			v = w.concat(v, literal(w.advance(1)))
		default:
			v = w.concat(v, literal(w.advance(1)+w.while(func(c byte) bool { return c != '$' && c != '`' && c != '"' })))
		}
	}
	return v
}

func (w *walker) lookup(name string) value {
	if v, set := w.vars[name]; set {
		if !w.spend(&w.budget.expanded, v.size()) {
			return unknown(v.Flow)
		}
		v.Word = w.choice.Use(name, v.Word)
		return v
	}
	if variable, ok := strings.CutPrefix(name, "env:"); ok {
		return value{Word: w.sys.Getenv(w.at(), strings.ToUpper(variable))}
	}
	if text, ok := automatic[name]; ok {
		return literal(text)
	}
	return unknown(w.given)
}

// member reads a property or a method call.
func (w *walker) member(of value) value {
	at := w.at()
	name := strings.ToLower(w.while(isWordByte))
	if !w.take("(") {
		return property(of, name)
	}
	given := w.statements(')')
	args := given.items
	if args == nil && given.Text != "" {
		args = []shell.Word{given.Word}
	}
	switch {
	case name == "trim" || name == "tostring":
		return of
	case name == "replace" && len(args) == 2 && args[0].Text != "" &&
		w.spend(&w.budget.expanded, len(of.Text)+strings.Count(of.Text, args[0].Text)*len(args[1].Text)):
		return value{Word: shell.Word{Text: strings.ReplaceAll(of.Text, args[0].Text, args[1].Text), Flow: of.Flow}}
	case name == "getfolderpath" && specialFolders[strings.ToLower(given.Text)] != "":
		return literal(specialFolders[strings.ToLower(given.Text)])
	case name == "create" && strings.HasSuffix(of.Text, "scriptblock"):
		name = "createscriptblock"
	case name == "delete" && (strings.HasSuffix(of.Text, "io.directory") || strings.HasSuffix(of.Text, "io.file")):
		name = "deletepath"
	case name == "load" && strings.HasSuffix(of.Text, "assembly"):
		name = "loadassembly"
	}
	words := []shell.Word{{Text: "." + name}}
	for _, arg := range args {
		words = append(words, asPath(arg))
	}
	input := shell.Unknown(of.Flow.With(given.Flow))
	out := w.sys.Cmdlet(shell.Command{Place: at, Args: words, Stdin: input})
	if len(args) > 0 && (name == "read" || name == "copyto") { // it fills its argument
		w.given = w.given.With(out.Flow)
	}
	return value{Word: out}
}

// table returns the value of a JSON object, of whose members the first few texts are known.
func table(json shell.Word) value {
	v := unknown(json.Flow)
	tree, _ := datafile.JSON(json.Text)
	for _, member := range tree.Children {
		if member.Text != "" && len(v.pairs) < maxItems {
			v.pairs = append(v.pairs, shell.Word{Text: "-" + strings.ToLower(member.Key)}, shell.Word{Text: member.Text, Flow: json.Flow})
		}
	}
	return v
}

func property(of value, name string) value {
	for i := 0; i+1 < len(of.pairs); i += 2 {
		if of.pairs[i].Text == "-"+name {
			return value{Word: of.pairs[i+1]}
		}
	}
	switch {
	case name == "fullname" || name == "path":
		return of
	case (name == "count" || name == "length") && of.pairs == nil: // a table's keys come first
		return unknown(nil)
	}
	return unknown(of.Flow)
}

// expression returns the value of operands and operators.
func (w *walker) expression(words []value) (out value) {
	if len(words) == 0 {
		return value{}
	}
	out = words[0]
	for i := 1; i < len(words); i++ {
		operator := strings.ToLower(words[i].Text)
		if i+1 == len(words) || !words[i].bare {
			out = unknown(out.Flow.With(words[i].Flow))
			continue
		}
		i++
		switch right := words[i]; {
		case operator == "+":
			out = w.concat(out, right)
		case operator == "-join" && out.items != nil:
			parts := make([]value, len(out.items))
			for i, item := range out.items {
				parts[i].Word = shell.Word{Text: item.Text, Flow: out.Flow}
			}
			out = w.joined(parts, right.Text)
		case operator == "-f" && w.spend(&w.budget.expanded, maxItems*len(out.Text)):
			for n, item := range w.list(value{}, right).items {
				out.Text = strings.Replace(out.Text, "{"+strconv.Itoa(n)+"}", item.Text, 1)
			}
			out.Flow = out.Flow.With(right.Flow)
		default:
			out = unknown(out.Flow.With(right.Flow))
		}
	}
	return out
}

// list returns the list of both values' items.
func (w *walker) list(a, b value) value {
	out := unknown(a.Flow.With(b.Flow))
	for _, v := range []value{a, b} {
		if v.items == nil && v.Text != "" {
			v.items = []shell.Word{v.Word}
		}
		out.items, out.pairs = w.extend(out.items, v.items), w.extend(out.pairs, v.pairs)
	}
	return out
}

// extend appends as many items as there is room for.
func (w *walker) extend(items, more []shell.Word) []shell.Word {
	room := min(len(more), maxItems-len(items))
	for _, item := range more[room:] {
		w.sys.Dropped(limitItems, item.Text)
	}
	return append(items, more[:room]...)
}

// concat joins two texts. A loop's variable holds all its items at once, so
// text is joined to each.
func (w *walker) concat(a, b value) value {
	glue := func(x, y string) string {
		if !w.spend(&w.budget.expanded, (len(x)+len(y))/limit.CopiesPerByte) {
			return ir.Hole
		}
		return x + y
	}
	out := value{Word: shell.Word{Text: glue(a.Text, b.Text), Flow: a.Flow.With(b.Flow)}, items: slices.Clone(a.items)}
	for i := range out.items {
		out.items[i].Text = glue(out.items[i].Text, b.Text)
	}
	if a.items == nil {
		for _, item := range b.items {
			out.items = append(out.items, shell.Word{Text: glue(a.Text, item.Text)})
		}
	}
	return out
}

func (w *walker) joined(parts []value, separator string) (out value) {
	for i, part := range parts {
		if i > 0 {
			out = w.concat(out, literal(separator))
		}
		out = w.concat(out, part)
	}
	return out
}
