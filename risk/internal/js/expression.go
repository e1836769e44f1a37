package js

import (
	"strings"

	"github.com/skilltest/skilltest/risk/internal/code"
)

// Binding strengths. Operators that evaluation treats alike share one.
const (
	logical = iota + 1
	bitwise
	comparison
	sum
	product
)

func strength(t token) int {
	if t.kind != symbol && t.kind != word {
		return 0
	}
	switch t.text {
	case "||", "&&", "??":
		return logical
	case "|", "^", "&", "<<", ">>", ">>>":
		return bitwise
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "instanceof":
		return comparison
	case "+", "-":
		return sum
	case "*", "/", "%", "**":
		return product
	}
	return 0
}

func (p *parser) expressions() *code.Node {
	n := p.expression()
	if !p.tok.is(",") {
		return n
	}
	block := p.Group(code.OpBlock, n)
	for p.accept(",") {
		block.Kids = append(block.Kids, p.expression())
	}
	return block
}

// expression returns nil, having taken nothing, if no expression starts here.
func (p *parser) expression() *code.Node {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	if p.accept("...") {
		return p.Group(code.OpSpread, p.expression())
	}
	if next := p.ahead(); p.tok.is("async") && !next.first && (next.kind == word && strength(next) == 0 || next.is("(") || next.is("<")) {
		if p.next(); p.tok.is("(") && !p.atArrow() {
			p.seek(p.pos - 1) // a call of something named async
		}
	}
	p.typeParameters()
	if p.atArrow() {
		return p.arrow()
	}
	if p.tok.is("yield") && strength(p.ahead()) != logical {
		p.next()
		p.accept("*")
		return p.Group(code.OpReturn, p.Group(code.OpList, p.expression()))
	}
	n := p.binary(logical)
	if n == nil || p.tok.kind != symbol {
		return n
	}
	if p.accept("?") {
		p.consequent = p.pos
		then := p.expression()
		p.expect(":")
		return p.Group(code.OpBlock, n, p.Group(code.OpEither, then, p.expression()))
	}
	op, assigns := strings.CutSuffix(p.tok.text, "=")
	if !assigns {
		return n
	}
	p.next()
	value := p.expression()
	p.Partial = p.Partial || value == nil
	if op != "" {
		value = p.combine(op, p.Group(code.OpBlock, n), value)
	}
	return p.Group(code.OpAssign, n, value)
}

// binary parses operators that bind at least as strongly as weakest.
func (p *parser) binary(weakest int) *code.Node {
	left := p.unary()
	for left != nil {
		if (p.tok.is("as") || p.tok.is("satisfies")) && !p.tok.first {
			p.next()
			p.skipType(len(p.tokens))
			continue
		}
		s := strength(p.tok)
		if s < weakest {
			break
		}
		op := p.next().text
		right := p.binary(s + 1)
		p.Partial = p.Partial || right == nil
		if s == comparison {
			left = p.Chain(code.OpTest, left, right)
		} else {
			left = p.combine(op, left, right)
		}
	}
	return left
}

func (p *parser) combine(op string, left, right *code.Node) *code.Node {
	switch op {
	case "+":
		return p.Chain(code.OpAdd, left, right)
	case "||", "&&", "??":
		return p.Chain(code.OpEither, left, right)
	}
	return p.Chain(code.OpOther, left, right)
}

func (p *parser) unary() *code.Node {
	op := p.tok.text
	if p.tok.kind != symbol && p.tok.kind != word {
		op = ""
	}
	switch op {
	case "!", "typeof", "void", "delete", "-", "+", "~", "++", "--", "await":
	default:
		return p.postfix(p.atom(), true)
	}
	if p.next(); !p.Enter() {
		return nil
	}
	defer p.Leave()
	switch n := p.unary(); op {
	case "await":
		return n
	case "++", "--":
		return p.Group(code.OpAssign, n, nil)
	case "-", "+", "~":
		return p.Group(code.OpOther, n)
	default:
		return p.Group(code.OpTest, n)
	}
}

// postfix parses the members, subscripts and, if allowed, calls that follow n.
func (p *parser) postfix(n *code.Node, calls bool) *code.Node {
	for n != nil {
		line := p.tok.line
		if p.tok.kind == openText {
			n = p.Node(code.OpCall, line, "", n, p.template())
			continue
		}
		if p.tok.kind != symbol {
			break
		}
		switch {
		case p.accept(".") || p.accept("?."):
			if p.tok.kind == word {
				n = p.Node(code.OpMember, line, p.next().text, n)
			}
		case p.accept("["):
			n = p.Group(code.OpIndex, n, p.expressions())
			p.expect("]")
		case calls && p.tok.is("("):
			n = p.call(n)
		case p.tok.is("<") && p.typeArguments():
		case !p.tok.first && p.accept("!"):
		case !p.tok.first && (p.accept("++") || p.accept("--")):
			return p.Group(code.OpAssign, n, nil)
		default:
			return n
		}
	}
	return n
}

// call parses any arguments; only after "new" may there be none.
func (p *parser) call(callee *code.Node) *code.Node {
	line := p.tokens[p.pos-1].line
	var room [6]*code.Node
	kids := append(room[:0], callee)
	if p.accept("(") {
		kids = p.elements(kids, ")", p.expression)
	}
	return p.Node(code.OpCall, line, "", kids...)
}

func (p *parser) atom() *code.Node {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	switch t := p.tok; t.kind {
	case word:
		return p.word()
	case number:
		return p.Node(code.OpNumber, 0, p.next().text)
	case text:
		p.Strings = append(p.Strings, code.Literal{Text: t.text, Line: int(t.line)})
		return p.Node(code.OpText, t.line, p.next().text)
	case pattern:
		p.next()
		return p.Group(code.OpOther)
	case openText:
		return p.template()
	}
	var room [8]*code.Node
	switch {
	case p.accept("("):
		n := p.expressions()
		p.expect(")")
		return n
	case p.accept("["):
		return p.Group(code.OpList, p.elements(room[:0], "]", p.expression)...)
	case p.accept("{"):
		return p.Group(code.OpObject, p.elements(room[:0], "}", p.property)...)
	}
	return nil
}

func (p *parser) word() *code.Node {
	if p.tok.text == "async" && p.ahead().is("function") {
		p.next()
	}
	switch t := p.tok; t.text {
	case "function":
		return p.function()
	case "class":
		return p.class()
	case "true", "false":
		return p.Node(code.OpBool, 0, p.next().text)
	case "null", "undefined":
		p.next()
		return p.Group(code.OpNothing)
	case "const", "var", "if", "for", "while", "return", "export", "try":
		return nil
	case "new":
		if p.next(); p.tok.is(".") { // new.target
			return p.Group(code.OpOther)
		}
		return p.call(p.postfix(p.atom(), false))
	default:
		return p.Node(code.OpName, t.line, p.next().text)
	}
}

func (p *parser) template() *code.Node {
	format := p.Node(code.OpFormat, p.next().line, "")
	var shown strings.Builder
	for p.tok.kind == text {
		shown.WriteString(p.tok.text)
		format.Kids = append(format.Kids, p.Node(code.OpText, 0, p.next().text))
		if p.accept("(") {
			shown.WriteString(code.Hole)
			format.Kids = append(format.Kids, p.expressions())
			p.expect(")")
		}
	}
	if p.tok.kind == closeText {
		p.next()
	} else {
		p.Partial = true
	}
	p.Strings = append(p.Strings, code.Literal{Text: shown.String(), Line: int(format.Line)})
	if len(format.Kids) == 1 {
		return format.Kids[0]
	}
	return format
}
