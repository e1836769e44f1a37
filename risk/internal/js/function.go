package js

import "github.com/skilltest/skilltest/risk/internal/code"

// function parses from the keyword "function".
func (p *parser) function() *code.Node {
	p.next()
	p.accept("*")
	name := "function"
	if p.tok.kind == word {
		name = p.next().text
	}
	return p.method(name)
}

// method parses parameters and a body, which a mere signature lacks.
func (p *parser) method(name string) *code.Node {
	p.typeParameters()
	params := p.parameters()
	p.annotation()
	var body *code.Node
	if p.accept("{") {
		body = p.statements(code.OpBlock, true)
	}
	return p.Node(code.OpFunc, 0, name, params, body)
}

func (p *parser) parameters() *code.Node {
	p.expect("(")
	var room [4]*code.Node
	return p.Group(code.OpList, p.elements(room[:0], ")", func() *code.Node {
		for p.accept("@") {
			p.postfix(p.atom(), true)
		}
		for p.tok.kind == word && p.ahead().kind == word { // private readonly x
			p.next()
		}
		rest := p.accept("...")
		param := p.postfix(p.atom(), true)
		if p.annotation(); rest {
			return p.Group(code.OpSpread, param)
		}
		if p.accept("=") {
			return p.Group(code.OpDefault, param, p.expression())
		}
		return param
	})...)
}

// atArrow reports whether an arrow function starts here.
func (p *parser) atArrow() bool {
	if p.tok.kind == word {
		return p.ahead().is("=>")
	}
	if !p.tok.is("(") || p.tok.partner == 0 {
		return false
	}
	start, partial := p.pos, p.Partial
	if p.skipBrackets(); start != p.consequent && p.accept(":") {
		p.skipType(lookahead / 10)
	}
	arrow := p.tok.is("=>")
	p.seek(start)
	p.Partial = partial
	return arrow
}

func (p *parser) arrow() *code.Node {
	var params *code.Node
	if p.tok.kind == word {
		params = p.Group(code.OpList, p.name(p.next().text))
	} else {
		params = p.parameters()
		p.annotation()
	}
	p.expect("=>")
	if p.accept("{") {
		return p.Node(code.OpFunc, 0, "function", params, p.statements(code.OpBlock, true))
	}
	return p.Node(code.OpFunc, 0, "function", params, p.Group(code.OpReturn, p.expression()))
}

func (p *parser) class() *code.Node {
	p.next()
	name := "class"
	if p.tok.kind == word && !p.tok.is("extends") && !p.tok.is("implements") {
		name = p.next().text
	}
	p.typeParameters()
	bases := p.Group(code.OpList)
	if p.accept("extends") {
		bases.Kids = append(bases.Kids, p.postfix(p.atom(), true))
		p.typeParameters()
	}
	for more := p.accept("implements"); more; more = p.accept(",") {
		p.skipType(len(p.tokens))
	}
	body := p.Group(code.OpObject)
	for p.expect("{"); !p.accept("}"); {
		if p.tok.kind == end {
			p.Partial = true
			break
		}
		start := p.pos
		if body.Kids = append(body.Kids, p.classMember()); p.pos == start {
			p.Partial = true
			p.next()
		}
	}
	return p.Node(code.OpClass, 0, name, bases, body)
}

func (p *parser) classMember() *code.Node {
	switch {
	case p.accept(";"):
		return nil
	case p.accept("@"):
		return p.postfix(p.atom(), true)
	case p.tok.is("static") && p.ahead().is("{"):
		p.next()
		return p.statement()
	}
	key := p.key()
	if p.tok.is("?") {
		p.next()
	}
	if p.tok.is("(") || p.tok.is("<") {
		return p.Group(code.OpPair, key, p.method(key.Text))
	}
	if p.annotation(); p.accept("=") {
		return p.Group(code.OpPair, key, p.expression())
	}
	return nil
}

// key parses the name of a member, passing over modifiers such as "async".
func (p *parser) key() *code.Node {
	for next := p.ahead(); p.tok.is("*") || modifier(p.tok) && (next.kind != symbol || next.is("[") || next.is("*")); next = p.ahead() {
		p.next()
	}
	switch {
	case p.accept("["):
		key := p.Group(code.OpBlock, p.expression())
		p.annotation() // of an index signature
		p.expect("]")
		return key
	case p.tok.kind == word || p.tok.kind == text || p.tok.kind == number:
		return p.Node(code.OpText, 0, p.next().text)
	}
	p.Partial = true
	return p.Group(code.OpOther)
}

func modifier(t token) bool {
	switch t.text {
	case "async", "get", "set", "static", "public", "private", "protected", "readonly", "abstract", "override",
		"declare", "accessor":
		return t.kind == word
	}
	return false
}

// property parses a member of an object literal or pattern.
func (p *parser) property() *code.Node {
	if p.tok.is("...") {
		return p.expression()
	}
	key := p.key()
	switch {
	case p.accept(":"):
		return p.Group(code.OpPair, key, p.expression())
	case p.tok.is("(") || p.tok.is("<"):
		return p.Group(code.OpPair, key, p.method(key.Text))
	case p.accept("="):
		return p.Group(code.OpPair, key, p.Group(code.OpAssign, p.name(key.Text), p.expression()))
	}
	return p.Group(code.OpPair, key, p.name(key.Text))
}
