package python

import (
	"strings"

	"github.com/skilltest/skilltest/risk/internal/code"
)

// A parser never fails: it marks the source as partial and carries on from the
// next token that makes sense.
type parser struct {
	*code.Builder
	tokens []token
	pos    int
	tok    token // tokens[pos]
}

func (p *parser) next() token {
	t := p.tok
	if t.kind != end {
		p.pos++
		p.tok = p.tokens[p.pos]
	}
	return t
}

func (p *parser) ahead() token { return p.tokens[min(p.pos+1, len(p.tokens)-1)] }

func (t token) is(s string) bool { return (t.kind == operator || t.kind == name) && t.text == s }

func (p *parser) accept(s string) bool {
	if !p.tok.is(s) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(s string) {
	if !p.accept(s) {
		p.Partial = true
	}
}

func (p *parser) atLineEnd() bool { return p.tok.kind == newline || p.tok.kind == end }

func (p *parser) identifier() string {
	if p.tok.kind != name {
		p.Partial = true
		return ""
	}
	return p.next().text
}

func (p *parser) declare(name string, value *code.Node) *code.Node {
	return p.Group(code.OpDeclare, p.Node(code.OpName, 0, name), value)
}

// block parses the lines that are indented by more than outer.
func (p *parser) block(outer int) *code.Node {
	block := p.Group(code.OpBlock)
	if !p.Enter() {
		return block
	}
	defer p.Leave()
	for p.tok.kind == newline && len(p.tok.text) > outer {
		indent := len(p.next().text)
		block.Kids = p.line(block.Kids, indent)
	}
	return block
}

// line appends the statements up to the end of the logical line.
func (p *parser) line(list []*code.Node, indent int) []*code.Node {
	for !p.atLineEnd() {
		start := p.pos
		list = append(list, p.statement(indent))
		if !p.accept(";") && !p.atLineEnd() {
			p.Partial = true
			if p.pos == start {
				p.next()
			}
		}
	}
	return list
}

// suite parses the colon and the body of a compound statement.
func (p *parser) suite(indent int) *code.Node {
	p.expect(":")
	if p.atLineEnd() {
		return p.block(indent)
	}
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	return p.Group(code.OpBlock, p.line(nil, indent)...)
}

func (p *parser) branch(indent int) *code.Node { return p.Group(code.OpBranch, p.suite(indent)) }

// statement parses one statement. Each clause of an "if" or a "try" is taken
// as a statement of its own that may or may not run.
func (p *parser) statement(indent int) *code.Node {
	if p.accept("@") {
		return p.expression()
	}
	if p.tok.kind != name {
		return p.assignment()
	}
	switch p.tok.text {
	case "if", "elif", "while":
		p.next()
		return p.Group(code.OpBlock, p.expression(), p.branch(indent))
	case "else", "try", "finally":
		p.next()
		return p.branch(indent)
	case "except":
		p.next()
		p.accept("*")
		return p.Group(code.OpBranch, p.Group(code.OpTest, p.expressions()), p.alias(nil), p.suite(indent))
	case "async":
		p.next()
		if p.tok.is("async") {
			return nil
		}
		return p.statement(indent)
	case "for":
		loop := p.loopHead(p.expressions)
		loop.Kids[2] = p.suite(indent)
		return loop
	case "with":
		p.next()
		return p.Group(code.OpBlock, p.withItems(), p.suite(indent))
	case "def":
		return p.function(indent)
	case "class":
		return p.class(indent)
	case "match", "case":
		if p.opensSuite() {
			return p.matchClause(indent)
		}
	}
	return p.simple()
}

func (p *parser) simple() *code.Node {
	switch p.tok.text {
	case "import":
		return p.importModules()
	case "from":
		return p.importNames()
	case "return":
		p.next()
		return p.Group(code.OpReturn, p.expressions())
	case "pass", "break", "continue":
		p.next()
		return nil
	case "raise", "assert", "del":
		p.next()
		n := p.Group(code.OpTest, p.expressions())
		if p.accept("from") {
			n.Kids = append(n.Kids, p.expression())
		}
		return n
	case "global", "nonlocal":
		block := p.Group(code.OpBlock)
		for p.next(); p.tok.kind == name; p.accept(",") {
			block.Kids = append(block.Kids, p.Node(code.OpOuter, 0, p.next().text))
		}
		return block
	case "type":
		if next := p.ahead(); next.kind == name && !reserved(next.text) {
			p.next()
		}
	}
	return p.assignment()
}

// opensSuite tells the soft keywords "match" and "case" from names: they start
// a line, have an operand, and a colon follows outside any brackets.
func (p *parser) opensSuite() bool {
	if next := p.ahead(); p.tokens[p.pos-1].kind != newline || next.is(":") || next.is("=") || next.is(".") {
		return false
	}
	depth := 0
	for _, t := range p.tokens[p.pos:] {
		switch {
		case t.kind == newline:
			return false
		case t.is("(") || t.is("[") || t.is("{"):
			depth++
		case t.is(")") || t.is("]") || t.is("}"):
			depth--
		case t.is(":") && depth == 0:
			return true
		}
	}
	return false
}

// matchClause passes over a pattern, whose "Point(x=0)" is no call, but reads a guard.
func (p *parser) matchClause(indent int) *code.Node {
	if p.next().text == "match" {
		return p.Group(code.OpBlock, p.expressions(), p.suite(indent))
	}
	for depth := 0; !p.atLineEnd() && (depth > 0 || !p.tok.is(":") && !p.tok.is("if")); {
		if t := p.next(); t.is("{") {
			depth++
		} else if t.is("}") {
			depth--
		}
	}
	var guard *code.Node
	if p.accept("if") {
		guard = p.expression()
	}
	return p.Group(code.OpBlock, guard, p.branch(indent))
}

// loopHead parses "for target in collection" and leaves the body to the caller.
func (p *parser) loopHead(collection func() *code.Node) *code.Node {
	p.next()
	target := p.tuple(func() *code.Node { return p.binary(bitwise) })
	p.expect("in")
	return p.Group(code.OpLoop, target, collection(), nil)
}

// withItems relies on brackets accepting "as", for the form with parentheses.
func (p *parser) withItems() *code.Node {
	return p.tuple(func() *code.Node { return p.alias(p.expression()) })
}

// alias parses any "as target" after a value.
func (p *parser) alias(value *code.Node) *code.Node {
	if !p.accept("as") {
		return value
	}
	return p.Group(code.OpDeclare, p.binary(bitwise), value)
}

func (p *parser) function(indent int) *code.Node {
	p.next()
	name := p.identifier()
	signature := p.Group(code.OpTest, p.typeParameters())
	p.expect("(")
	params := p.parameters(signature)
	p.expect(")")
	if p.accept("->") {
		signature.Kids = append(signature.Kids, p.expression())
	}
	return p.Group(code.OpBlock, signature, p.declare(name, p.Node(code.OpFunc, 0, name, params, p.suite(indent))))
}

func (p *parser) typeParameters() *code.Node {
	if !p.tok.is("[") {
		return nil
	}
	return p.subscript(nil)
}

// parameters parses a parameter list. Annotations are code that runs, so they
// are added to signature, which is nil for a lambda.
func (p *parser) parameters(signature *code.Node) *code.Node {
	list := p.Group(code.OpList)
	for more := true; more; more = p.accept(",") {
		stars := ""
		if p.tok.is("*") || p.tok.is("**") || p.tok.is("/") {
			stars = p.next().text
		}
		if p.tok.kind != name {
			continue
		}
		param := p.Node(code.OpName, 0, p.next().text)
		if signature != nil && p.accept(":") {
			signature.Kids = append(signature.Kids, p.expression())
		}
		if stars != "" {
			param = p.Node(code.OpSpread, 0, stars, param)
		} else if p.accept("=") {
			param = p.Group(code.OpDefault, param, p.expression())
		}
		list.Kids = append(list.Kids, param)
	}
	return list
}

func (p *parser) class(indent int) *code.Node {
	p.next()
	name := p.identifier()
	p.typeParameters()
	bases := p.Group(code.OpList)
	if p.accept("(") {
		bases.Kids = p.elements(nil, ")", p.argument)
	}
	return p.declare(name, p.Node(code.OpClass, 0, name, bases, p.suite(indent)))
}

func (p *parser) dottedName() string {
	var b strings.Builder
	for word := false; ; {
		switch {
		case p.tok.is(".") || p.tok.is("..."):
			word = false
		case p.tok.kind == name && !word && !p.tok.is("import"):
			word = true
		default:
			return b.String()
		}
		b.WriteString(p.next().text)
	}
}

func (p *parser) importModules() *code.Node {
	block := p.Group(code.OpBlock)
	for p.next(); p.tok.kind == name && !p.tok.is("import"); {
		line := p.tok.line
		module := p.dottedName()
		p.Imports = append(p.Imports, code.Import{Module: module, Line: int(line)})
		bound, _, _ := strings.Cut(module, ".")
		if p.accept("as") {
			bound = p.identifier()
		} else {
			module = bound
		}
		block.Kids = append(block.Kids, p.declare(bound, p.Node(code.OpModule, line, module)))
		if !p.accept(",") {
			break
		}
	}
	return block
}

func (p *parser) importNames() *code.Node {
	line := p.next().line
	imported := dialect{}.Import(p.dottedName())
	imported.Line = int(line)
	p.expect("import")
	block := p.Group(code.OpBlock)
	if p.accept("*") {
		block = p.Node(code.OpStar, line, imported.Module)
	}
	module := p.Node(code.OpModule, line, imported.Module)
	bracket := p.accept("(")
	for more := true; more && p.tok.kind == name; more = p.accept(",") {
		member := p.next().text
		bound := member
		if p.accept("as") {
			bound = p.identifier()
		}
		imported.Names = append(imported.Names, member)
		block.Kids = append(block.Kids, p.declare(bound, p.Node(code.OpMember, line, member, module)))
	}
	if bracket {
		p.expect(")")
	}
	p.Imports = append(p.Imports, imported)
	return block
}

// assignment parses an expression statement with any annotation and targets.
func (p *parser) assignment() *code.Node {
	alone := p.tok.kind == text && p.ahead().kind <= newline
	if alone {
		t := p.next()
		p.Comments = append(p.Comments, code.Literal{Text: t.text, Line: int(t.line)})
		return nil
	}
	n := p.expressions()
	if p.accept(":") {
		annotation := p.expression()
		if !p.accept("=") {
			return p.Group(code.OpTest, n, annotation)
		}
		return p.Group(code.OpBlock, annotation, p.Group(code.OpDeclare, n, p.expressions()))
	}
	if op, ok := strings.CutSuffix(p.tok.text, "="); ok && p.tok.kind == operator && op != "" {
		p.next()
		return p.Group(code.OpDeclare, n, p.combine(op, p.Group(code.OpBlock, n), p.expressions()))
	}
	var targets []*code.Node
	for p.accept("=") {
		targets, n = append(targets, n), p.expressions()
	}
	for _, target := range targets {
		n = p.Group(code.OpDeclare, target, n)
	}
	return n
}
