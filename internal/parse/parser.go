package parse

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxNesting bounds lists and quotations, since each line costs a step for each
// one that is open. A list and its item are two levels. Deeper markers are read
// as text, and tooDeep is then set in the parser's context.
const maxNesting = 64

var tooDeep = parser.NewContextKey()

// blockParser parses the block structure only. Links and emphasis take
// quadratic time on hostile text, and hide nothing from an agent. Nor do tags:
// of HTML it knows only comments, so a fence inside <example> is still a fence.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(onlyIf{parser.NewListParser(), shallow}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(onlyIf{parser.NewBlockquoteParser(), shallow}, 800),
		util.Prioritized(onlyIf{parser.NewHTMLBlockParser(), opensComment}, 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	), parser.WithInlineParsers(util.Prioritized(skipInline{}, 100)))
})

// skipInline takes the rest of a block at its first word, which spares the
// library a second pass over every byte.
type skipInline struct{}

func (skipInline) Trigger() []byte { return []byte{' '} } // which also stands for a line's start

func (skipInline) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	for line, _ := block.PeekLine(); line != nil; line, _ = block.PeekLine() {
		block.AdvanceLine()
	}
	return ast.NewText()
}

// onlyIf is a parser that opens a block only where a condition holds.
type onlyIf struct {
	parser.BlockParser
	holds func(parent ast.Node, line []byte, pc parser.Context) bool
}

func (p onlyIf) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := r.PeekLine(); !p.holds(parent, line, pc) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, r, pc)
}

func shallow(parent ast.Node, _ []byte, pc parser.Context) bool {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxNesting {
		pc.Set(tooDeep, true)
	}
	return depth <= maxNesting
}

func opensComment(_ ast.Node, line []byte, _ parser.Context) bool {
	return bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("<!--"))
}
