package ir

import (
	"cmp"
	"slices"
	"strings"
)

// A Function is the declaration of a Python function. Command-line libraries
// derive a program's arguments from these.
type Function struct {
	Name       string
	Decorators []*Node // outermost first
	Params     []Param // without *args and **kwargs
}

// A Param is a named parameter. Its nodes are nil where the source has none.
type Param struct {
	Name                string
	Annotation, Default *Node
}

// Case is the text of the [OpTest] whose one child is the value of a "case" label.
const Case = "case"

// Property is the text of an [OpText] that follows the body of a method which is read like a field.
const Property = "property"

// Compare returns the node for a comparison of left and right. Its text is the
// operator, unless left is itself a test, which is then extended.
func (b *Builder) Compare(operator string, left, right *Node) *Node {
	if left.Is(OpTest) {
		operator = ""
	}
	n := b.Chain(OpTest, left, right)
	n.Text = operator
	return n
}

// A lineRange includes both of its ends.
type lineRange struct{ first, last int }

// MarkOptional makes the imports on these lines [Import.Optional]. A parser
// calls it at the end of a block, so nested blocks come first.
func (b *Builder) MarkOptional(first, last int32) {
	for len(b.optional) > 0 && b.optional[len(b.optional)-1].first >= int(first) {
		b.optional = b.optional[:len(b.optional)-1]
	}
	b.optional = append(b.optional, lineRange{int(first), int(last)})
}

func (b *Builder) isOptional(line int) bool {
	i, _ := slices.BinarySearchFunc(b.optional, line, func(r lineRange, line int) int { return cmp.Compare(r.last, line) })
	return i < len(b.optional) && b.optional[i].first <= line
}

// Inspect visits the syntax tree depth first, and skips the children of a node
// for which visit returns false. It does not recurse, so any depth is safe.
func (p *Program) Inspect(visit func(*Node) bool) {
	stack := []*Node{p.root}
	// "x += y" has x in the tree twice, so nesting it could make the walk exponential.
	for left := 4 * p.nodes; len(stack) > 0 && left > 0; {
		n := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; n == nil {
			continue
		}
		if left--; visit(n) {
			for _, kid := range slices.Backward(n.Kids) {
				stack = append(stack, kid)
			}
		}
	}
}

// Kid returns child i, or nil if n is nil or has no such child.
func (n *Node) Kid(i int) *Node {
	if n == nil || i >= len(n.Kids) {
		return nil
	}
	return n.Kids[i]
}

// IsDotted reports whether n is the given name as the source spells it, such as
// "sys.argv". Aliases are not resolved.
func (n *Node) IsDotted(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	switch {
	case n.Is(OpName) || n.Is(OpModule):
		return n.Text == name
	case n.Is(OpMember) && dot >= 0:
		return n.Text == name[dot+1:] && n.Kid(0).IsDotted(name[:dot])
	}
	return false
}
