package python

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// A parser never fails: it marks the source as partial and carries on from the
// next token that makes sense.
type parser struct {
	*ir.Builder
	tokens []token
	pos    int
	tok    token // tokens[pos]

	decorators []*ir.Node // of the next function or class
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

func (p *parser) declare(name string, value *ir.Node) *ir.Node {
	return p.Group(ir.OpDeclare, p.Node(ir.OpName, 0, name), value)
}

// block parses the lines that are indented by more than outer.
func (p *parser) block(outer int) *ir.Node {
	block := p.Group(ir.OpBlock)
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
func (p *parser) line(list []*ir.Node, indent int) []*ir.Node {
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
func (p *parser) suite(indent int) *ir.Node {
	p.expect(":")
	if p.atLineEnd() {
		return p.block(indent)
	}
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	return p.Group(ir.OpBlock, p.line(nil, indent)...)
}

func (p *parser) branch(indent int) *ir.Node { return p.Group(ir.OpBranch, p.suite(indent)) }

// optionalBranch parses a branch whose imports the script can do without.
func (p *parser) optionalBranch(indent int) *ir.Node {
	first := p.tok.line
	n := p.branch(indent)
	p.MarkOptional(first, p.tokens[p.pos-1].line)
	return n
}

var conditionals = map[string]string{"if": ir.If, "elif": ir.ElseIf, "while": ir.While}

// statement parses one statement. Each clause of an "if" or a "try" is taken
// as a statement of its own that may or may not run.
func (p *parser) statement(indent int) *ir.Node {
	if p.accept("@") {
		decorator := p.expression()
		p.decorators = append(p.decorators, decorator)
		return decorator
	}
	if p.tok.kind != name {
		return p.assignment()
	}
	switch p.tok.text {
	case "if", "elif", "while":
		kind := conditionals[p.next().text]
		condition := p.expression()
		if condition.IsDotted("TYPE_CHECKING") || condition.Is(ir.OpMember) && condition.Text == "TYPE_CHECKING" {
			return p.Group(ir.OpBlock, condition, p.optionalBranch(indent))
		}
		return p.Node(ir.OpBlock, 0, kind, condition, p.branch(indent))
	case "try":
		p.next()
		return p.optionalBranch(indent)
	case "else":
		p.next()
		return p.Node(ir.OpBranch, 0, ir.Else, p.suite(indent))
	case "finally":
		p.next()
		return p.branch(indent)
	case "except":
		p.next()
		p.accept("*")
		return p.Group(ir.OpBranch, p.Group(ir.OpTest, p.expressions()), p.alias(nil), p.suite(indent))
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
		return p.Group(ir.OpBlock, p.withItems(), p.suite(indent))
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

func (p *parser) simple() *ir.Node {
	switch p.tok.text {
	case "import":
		return p.importModules()
	case "from":
		return p.importNames()
	case "return":
		p.next()
		return p.Group(ir.OpReturn, p.expressions())
	case "pass":
		p.next()
		return nil
	case "break", "continue":
		p.next()
		return p.Group(ir.OpJump)
	case "raise", "assert", "del":
		p.next()
		n := p.Group(ir.OpTest, p.expressions())
		if p.accept("from") {
			n.Kids = append(n.Kids, p.expression())
		}
		return n
	case "global", "nonlocal":
		block := p.Group(ir.OpBlock)
		for p.next(); p.tok.kind == name; p.accept(",") {
			block.Kids = append(block.Kids, p.Node(ir.OpOuter, 0, p.next().text))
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
func (p *parser) matchClause(indent int) *ir.Node {
	if p.next().text == "match" {
		return p.Node(ir.OpBlock, 0, ir.Switch, p.expressions(), p.suite(indent))
	}
	var label *ir.Node
	if p.tok.kind == text {
		label = p.Node(ir.OpTest, 0, ir.Case, p.Node(ir.OpText, 0, p.tok.text))
	}
	for depth := 0; !p.atLineEnd() && (depth > 0 || !p.tok.is(":") && !p.tok.is("if")); {
		if t := p.next(); t.is("{") {
			depth++
		} else if t.is("}") {
			depth--
		}
	}
	var guard *ir.Node
	if p.accept("if") {
		guard = p.expression()
	}
	return p.Group(ir.OpBlock, label, guard, p.branch(indent))
}

// loopHead parses "for target in collection" and leaves the body to the caller.
func (p *parser) loopHead(collection func() *ir.Node) *ir.Node {
	p.next()
	target := p.tuple(func() *ir.Node { return p.binary(bitwise) })
	p.expect("in")
	return p.Group(ir.OpLoop, target, collection(), nil)
}

// withItems relies on brackets accepting "as", for the form with parentheses.
func (p *parser) withItems() *ir.Node {
	return p.tuple(func() *ir.Node { return p.alias(p.expression()) })
}

// alias parses any "as target" after a value.
func (p *parser) alias(value *ir.Node) *ir.Node {
	if !p.accept("as") {
		return value
	}
	return p.Group(ir.OpDeclare, p.binary(bitwise), value)
}

func (p *parser) function(indent int) *ir.Node {
	p.next()
	name := p.identifier()
	signature := p.Group(ir.OpTest, p.typeParameters())
	p.expect("(")
	params, declared := p.parameters(signature)
	p.Functions = append(p.Functions, ir.Function{Name: name, Decorators: p.decorators, Params: declared})
	var kind *ir.Node
	if slices.ContainsFunc(p.decorators, func(n *ir.Node) bool { return n.IsDotted("property") || n.IsDotted("cached_property") }) {
		kind = p.Node(ir.OpText, 0, ir.Property)
	}
	p.decorators = nil
	p.expect(")")
	if p.accept("->") {
		signature.Kids = append(signature.Kids, p.expression())
	}
	return p.Group(ir.OpBlock, signature, p.declare(name, p.Node(ir.OpFunc, 0, name, params, p.suite(indent), kind)))
}

func (p *parser) typeParameters() *ir.Node {
	if !p.tok.is("[") {
		return nil
	}
	return p.subscript(nil)
}

// parameters parses a parameter list. Annotations are code that runs, so they
// are added to signature, which is nil for a lambda.
func (p *parser) parameters(signature *ir.Node) (list *ir.Node, declared []ir.Param) {
	list = p.Group(ir.OpList)
	for more := true; more; more = p.accept(",") {
		stars := ""
		if p.tok.is("*") || p.tok.is("**") || p.tok.is("/") {
			stars = p.next().text
		}
		if p.tok.kind != name {
			continue
		}
		param := p.Node(ir.OpName, 0, p.next().text)
		named := ir.Param{Name: param.Text}
		if signature != nil && p.accept(":") {
			named.Annotation = p.expression()
			signature.Kids = append(signature.Kids, named.Annotation)
		}
		if stars != "" {
			param = p.Node(ir.OpSpread, 0, stars, param)
		} else {
			if p.accept("=") {
				named.Default = p.expression()
				param = p.Group(ir.OpDefault, param, named.Default)
			}
			declared = append(declared, named)
		}
		list.Kids = append(list.Kids, param)
	}
	return list, declared
}

func (p *parser) class(indent int) *ir.Node {
	p.next()
	name := p.identifier()
	p.decorators = nil
	p.typeParameters()
	bases := p.Group(ir.OpList)
	if p.accept("(") {
		bases.Kids = p.elements(nil, ")", p.argument)
	}
	return p.declare(name, p.Node(ir.OpClass, 0, name, bases, p.suite(indent)))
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

func (p *parser) importModules() *ir.Node {
	block := p.Group(ir.OpBlock)
	for p.next(); p.tok.kind == name && !p.tok.is("import"); {
		line := p.tok.line
		module := p.dottedName()
		p.Imports = append(p.Imports, ir.Import{Module: module, Line: int(line)})
		bound, _, _ := strings.Cut(module, ".")
		if p.accept("as") {
			bound = p.identifier()
		} else {
			module = bound
		}
		block.Kids = append(block.Kids, p.declare(bound, p.Node(ir.OpModule, line, module)))
		if !p.accept(",") {
			break
		}
	}
	return block
}

func (p *parser) importNames() *ir.Node {
	line := p.next().line
	imported := dialect{}.Import(p.dottedName())
	imported.Line = int(line)
	p.expect("import")
	block := p.Group(ir.OpBlock)
	if p.accept("*") {
		block = p.Node(ir.OpStar, line, imported.Module)
	}
	module := p.Node(ir.OpModule, line, imported.Module)
	bracket := p.accept("(")
	for more := true; more && p.tok.kind == name; more = p.accept(",") {
		member := p.next().text
		bound := member
		if p.accept("as") {
			bound = p.identifier()
		}
		imported.Names = append(imported.Names, member)
		block.Kids = append(block.Kids, p.declare(bound, p.Node(ir.OpMember, line, member, module)))
	}
	if bracket {
		p.expect(")")
	}
	p.Imports = append(p.Imports, imported)
	return block
}

// assignment parses an expression statement with any annotation and targets.
func (p *parser) assignment() *ir.Node {
	alone := p.tok.kind == text && p.ahead().kind <= newline
	if alone {
		t := p.next()
		p.Comments = append(p.Comments, ir.Literal{Text: t.text, Line: int(t.line)})
		return nil
	}
	n := p.expressions()
	if p.accept(":") {
		annotation := p.expression()
		if !p.accept("=") {
			return p.Group(ir.OpTest, n, annotation)
		}
		return p.Group(ir.OpBlock, annotation, p.Group(ir.OpDeclare, n, p.expressions()))
	}
	if op, ok := strings.CutSuffix(p.tok.text, "="); ok && p.tok.kind == operator && op != "" {
		p.next()
		return p.Group(ir.OpDeclare, n, p.combine(op, p.Group(ir.OpBlock, n), p.expressions()))
	}
	var targets []*ir.Node
	for p.accept("=") {
		targets, n = append(targets, n), p.expressions()
	}
	for _, target := range targets {
		n = p.Group(ir.OpDeclare, target, n)
	}
	return n
}
