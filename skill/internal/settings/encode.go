package settings

import (
	"fmt"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// encode writes a tree as JSON or TOML, with each value on its line where the
// format allows. Every scalar becomes a string.
func encode(top datafile.Node, isTOML bool) string {
	e := encoder{isTOML: isTOML, line: 1}
	if isTOML {
		e.table(top, "")
	} else {
		e.value(top)
	}
	return e.String()
}

type encoder struct {
	strings.Builder
	isTOML bool
	line   int
}

func (e *encoder) moveTo(line int) {
	for ; e.line < line; e.line++ {
		e.WriteByte('\n')
	}
}

// table writes each member of a TOML table under its dotted key.
func (e *encoder) table(n datafile.Node, prefix string) {
	const longest = 200 // each member gets a copy of the prefix
	for _, child := range n.Children {
		key := prefix + quote(child.Key)
		if !child.List && len(child.Children) > 0 && len(key) < longest {
			e.table(child, key+".")
			continue
		}
		e.moveTo(child.Line)
		e.WriteString(key + " = ")
		e.value(child)
		e.moveTo(e.line + 1)
	}
}

func (e *encoder) value(n datafile.Node) {
	if !n.List && len(n.Children) == 0 {
		e.WriteString(quote(n.Text))
		return
	}
	open, end, assign := "{", "}", ": "
	if n.List {
		open, end = "[", "]"
	}
	if e.isTOML {
		assign = " = "
	}
	e.WriteString(open)
	for i, child := range n.Children {
		if i > 0 {
			e.WriteString(", ")
		}
		if n.List || !e.isTOML { // an inline table has no line breaks
			e.moveTo(child.Line)
		}
		if !n.List {
			e.WriteString(quote(child.Key) + assign)
		}
		e.value(child)
	}
	e.WriteString(end)
}

// quote makes a string of JSON or TOML. It escapes no more than it must, so that
// invisible characters are still there to be found.
func quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
