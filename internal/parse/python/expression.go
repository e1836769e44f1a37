package python

import (
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// Binding strengths. Operators that evaluation treats alike share one.
const (
	logical = iota + 1
	comparison
	bitwise
	sum
	product
)

func strength(t token) int {
	if t.kind != operator && t.kind != name {
		return 0
	}
	switch t.text {
	case "or", "and":
		return logical
	case "==", "!=", "<", ">", "<=", ">=", "in", "is", "not":
		return comparison
	case "|", "^", "&", "<<", ">>":
		return bitwise
	case "+", "-":
		return sum
	case "*", "/", "//", "%", "@", "**":
		return product
	}
	return 0
}

// reserved reports whether a word is a keyword that cannot start an expression.
func reserved(word string) bool {
	switch word {
	case "and", "as", "assert", "async", "break", "class", "continue", "def", "del", "elif", "else", "except",
		"finally", "for", "from", "global", "if", "import", "in", "is", "nonlocal", "or", "pass", "raise",
		"return", "try", "while", "with":
		return true
	}
	return false
}

func (p *parser) expressions() *ir.Node { return p.tuple(p.expression) }

// tuple parses one element, or several with commas and no brackets.
func (p *parser) tuple(element func() *ir.Node) *ir.Node {
	first := element()
	if !p.tok.is(",") {
		return first
	}
	list := p.Group(ir.OpList, first)
	for p.accept(",") {
		if n := element(); n != nil {
			list.Kids = append(list.Kids, n)
		}
	}
	return list
}

// expression returns nil, having taken nothing, if no expression starts here.
func (p *parser) expression() *ir.Node {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	switch {
	case p.accept("lambda"):
		params, _ := p.parameters(nil)
		p.expect(":")
		return p.Node(ir.OpFunc, 0, "lambda", params, p.Group(ir.OpReturn, p.expression()))
	case p.accept("yield"):
		if p.accept("from") {
			return p.Group(ir.OpReturn, p.expression())
		}
		return p.Group(ir.OpReturn, p.Group(ir.OpList, p.expressions()))
	}
	n := p.binary(logical)
	switch {
	case n != nil && p.accept("if"):
		condition := p.binary(logical)
		p.expect("else")
		return p.Node(ir.OpBlock, 0, ir.Switch, condition, p.Group(ir.OpEither, n, p.expression()))
	case p.accept(":="):
		return p.Group(ir.OpHoist, n, p.expression())
	}
	return n
}

// binary parses operators that bind at least as strongly as weakest.
func (p *parser) binary(weakest int) *ir.Node {
	left := p.unary()
	for s := strength(p.tok); left != nil && s >= weakest; s = strength(p.tok) {
		op := p.next().text
		if op == "not" {
			p.expect("in")
		}
		right := p.binary(s + 1)
		p.Partial = p.Partial || right == nil
		if s == comparison {
			left = p.Compare(op, left, right)
		} else {
			left = p.combine(op, left, right)
		}
	}
	return left
}

func (p *parser) combine(op string, left, right *ir.Node) *ir.Node {
	switch op {
	case "+":
		return p.Chain(ir.OpAdd, left, right)
	case "or", "and":
		return p.Chain(ir.OpEither, left, right)
	case "/", "%", "|":
		return p.Node(ir.OpBinary, 0, op, left, right)
	}
	return p.Chain(ir.OpOther, left, right)
}

func (p *parser) unary() *ir.Node {
	t := p.tok
	if t.kind != operator && t.kind != name {
		return p.primary()
	}
	switch t.text {
	case "-", "+", "~", "not", "await", "*", "**":
	default:
		return p.primary()
	}
	p.next()
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	switch t.text {
	case "*", "**":
		return p.Group(ir.OpSpread, p.binary(logical))
	case "not":
		return p.Node(ir.OpTest, 0, ir.Not, p.unary())
	case "await":
		return p.unary()
	}
	n := p.unary()
	if t.text == "-" && n.Is(ir.OpNumber) && !strings.HasPrefix(n.Text, "-") {
		n.Text = "-" + n.Text
		return n
	}
	return p.Group(ir.OpOther, n)
}

func (p *parser) primary() *ir.Node {
	line := p.tok.line
	n := p.atom()
	for n != nil && p.tok.kind == operator {
		switch p.tok.text {
		case ".":
			p.next()
			n = p.Node(ir.OpMember, 0, p.identifier(), n)
		case "(":
			p.next()
			var room [6]*ir.Node
			n = p.Node(ir.OpCall, line, "", p.elements(append(room[:0], n), ")", p.argument)...)
		case "[":
			n = p.subscript(n)
		default:
			return n
		}
	}
	return n
}

func (p *parser) atom() *ir.Node {
	switch t := p.tok; t.kind {
	case name:
		if reserved(t.text) || t.text == "lambda" || t.text == "yield" {
			return nil
		}
		switch p.next(); t.text {
		case "True", "False":
			return p.Node(ir.OpBool, 0, strings.ToLower(t.text))
		case "None":
			return p.Group(ir.OpNothing)
		}
		return p.Node(ir.OpName, t.line, t.text)
	case number:
		return p.Node(ir.OpNumber, 0, p.next().text)
	case text, openText:
		return p.strings()
	case operator:
		return p.display()
	}
	return nil
}

// display parses what is written in brackets.
func (p *parser) display() *ir.Node {
	var room [8]*ir.Node
	switch {
	case p.accept("..."):
		return p.Group(ir.OpOther)
	case p.accept("("):
		kids := p.elements(room[:0], ")", p.element)
		if len(kids) == 1 && !p.tokens[p.pos-2].is(",") {
			return kids[0]
		}
		return p.Group(ir.OpList, kids...)
	case p.accept("["):
		return p.collection(ir.OpList, p.elements(room[:0], "]", p.element))
	case p.accept("{"):
		kids := p.elements(room[:0], "}", p.element)
		if len(kids) == 0 || kids[0].Is(ir.OpPair) || kids[0].Is(ir.OpSpread) {
			return p.Group(ir.OpObject, kids...)
		}
		return p.collection(ir.OpList, kids)
	}
	return nil
}

func (p *parser) collection(op ir.Op, kids []*ir.Node) *ir.Node {
	if len(kids) == 1 && kids[0].Is(ir.OpCollect) {
		return kids[0]
	}
	return p.Group(op, kids...)
}

// elements appends to list what lies before the closing bracket, and takes that.
func (p *parser) elements(list []*ir.Node, closing string, element func() *ir.Node) []*ir.Node {
	for !p.accept(closing) {
		if p.atLineEnd() || p.tok.kind == closeText {
			p.Partial = true
			break
		}
		start := p.pos
		if n := element(); n != nil {
			list = append(list, n)
		}
		if !p.accept(",") && !p.tok.is(closing) {
			p.Partial = true
			if p.pos == start {
				p.next()
			}
		}
	}
	return list
}

func (p *parser) argument() *ir.Node {
	if p.tok.kind == name && p.ahead().is("=") {
		keyword := p.next().text
		p.next()
		return p.Node(ir.OpKeyword, 0, keyword, p.expression())
	}
	return p.element()
}

// element parses an item or a "key: value", with any comprehension after it.
func (p *parser) element() *ir.Node {
	n := p.alias(p.expression())
	if p.accept(":") {
		n = p.Group(ir.OpPair, n, p.expression())
	}
	if !p.tok.is("for") && !p.tok.is("async") {
		return n
	}
	collect := p.Group(ir.OpCollect, nil)
	body := &collect.Kids[0]
	condition := func() *ir.Node { return p.binary(logical) }
	if !p.Enter() {
		return n
	}
	defer p.Leave()
	for {
		switch p.accept("async"); {
		case p.tok.is("for"):
			*body = p.loopHead(condition)
			body = &(*body).Kids[2]
		case p.accept("if"):
			*body = p.Node(ir.OpBlock, 0, ir.If, condition(), nil)
			body = &(*body).Kids[1]
		default:
			*body = p.Group(ir.OpEmit, n)
			return collect
		}
	}
}

func (p *parser) subscript(object *ir.Node) *ir.Node {
	p.next()
	var room [2]*ir.Node
	keys := p.elements(room[:0], "]", func() *ir.Node {
		n := p.expression()
		if p.tok.is("for") || p.tok.is("=") {
			p.next() // a default of a type parameter, or a mistake
			return p.Group(ir.OpOther, n, p.expression())
		}
		if !p.tok.is(":") {
			return n
		}
		slice := p.Group(ir.OpSlice, nil, n)
		for p.accept(":") {
			slice.Kids = append(slice.Kids, p.expression())
		}
		return slice
	})
	switch {
	case len(keys) != 1:
		return p.Group(ir.OpIndex, object, p.Group(ir.OpOther, keys...))
	case keys[0].Is(ir.OpSlice) && keys[0].Kids[0] == nil:
		keys[0].Kids[0] = object
		return keys[0]
	}
	return p.Group(ir.OpIndex, object, keys[0])
}

// strings parses adjacent strings and f-strings, which make one literal.
func (p *parser) strings() *ir.Node {
	line := p.tok.line
	if next := p.ahead().kind; p.tok.kind == text && next != text && next != openText {
		p.Strings = append(p.Strings, ir.Literal{Text: p.tok.text, Line: int(line)})
		return p.Node(ir.OpText, line, p.next().text)
	}
	format := p.Node(ir.OpFormat, line, "")
	var shown strings.Builder
	for open := false; ; {
		switch {
		case p.tok.kind == text:
			if t := p.next(); t.text != "" {
				shown.WriteString(t.text)
				format.Kids = append(format.Kids, p.Node(ir.OpText, 0, t.text))
			}
		case p.tok.kind == openText && !open, p.tok.kind == closeText && open:
			open = p.next().kind == openText
		case open && p.accept("{"):
			shown.WriteString(ir.Hole)
			format.Kids = append(format.Kids, p.Group(ir.OpBlock, p.elements(nil, "}", p.element)...))
		default:
			p.Strings = append(p.Strings, ir.Literal{Text: shown.String(), Line: int(line)})
			if len(format.Kids) > 0 && !strings.Contains(shown.String(), ir.Hole) {
				return p.Node(ir.OpText, line, shown.String())
			}
			return format
		}
	}
}
