package shell

import (
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Parse parses a script. Use it, and not the library's parser, for any text of a
// skill: it refuses what would overflow the stack, there or in a later walk of
// the tree, which no Go program survives. The error is then a [limit.Limit].
func Parse(script string) (*syntax.File, error) {
	source := &stackGuard{source: strings.NewReader(script)}
	file, err := syntax.NewParser().Parse(source, "")
	if source.tripped || err == nil && isTooDeep(file) {
		return nil, limitNesting
	}
	return file, err
}

// A stackGuard is a reader that fails once its caller has recursed too far. The
// parser has no bound of its own and recurses on dozens of constructs, but it
// cannot go deeper without reading.
type stackGuard struct {
	source    io.Reader
	unchecked int // bytes read since the last check
	tripped   bool
}

func (g *stackGuard) Read(p []byte) (int, error) {
	const (
		interval  = 4 << 10         // bytes; a check takes time in proportion to the depth
		maxFrames = 25 * maxNesting // more than a tree within the limit needs
	)
	if g.unchecked >= interval {
		g.unchecked, g.tripped = 0, runtime.Callers(maxFrames, make([]uintptr, 1)) > 0
	}
	if g.tripped {
		return 0, limitNesting
	}
	n, err := g.source.Read(p[:min(len(p), interval)])
	g.unchecked += n
	return n, err
}

// isTooDeep finds the deep trees that the parser builds in a loop, such as that of a long pipeline.
func isTooDeep(file *syntax.File) (deep bool) {
	depth := 0
	syntax.Walk(file, func(n syntax.Node) bool {
		switch {
		case n == nil:
			depth--
		case deep || depth == maxNesting:
			deep = true
		default:
			depth++
		}
		return !deep
	})
	return deep
}
