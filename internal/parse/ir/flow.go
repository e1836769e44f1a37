package ir

import "cmp"

// An origin numbers a vertex in the graph of data flow; 0 is "from nothing".
type origin int32

// A graph records what flows into what, and may have cycles. It is kept whole,
// not summarised in each value, so that no amount of padding between a source
// and a sink can push the source out.
type graph struct {
	vertices []vertex
	edges    []edge
}

type vertex struct {
	call  *Call  // the call whose result this is, if any
	first int32  // the first edge out, or 0
	item  origin // the item of a collection that this is, or is cut from
	whole origin // the outermost collection that this is taken from
	kind  vertexKind
}

type vertexKind uint8

const (
	dataVertex   vertexKind = iota
	testVertex              // a truth value or a count, which depends on data and holds none
	itemVertex              // each item of a collection in turn
	subsetVertex            // a slice of a collection, or one item by its position
	listVertex              // a list that is filled item by item
)

type edge struct {
	to   origin
	next int32
	// alias marks an edge to the container that a value may be, or be a part of.
	// Only entries follow it.
	alias bool
}

func newGraph(size int) graph {
	return graph{make([]vertex, 1, 1+size), make([]edge, 1, 1+size)}
}

func (g *graph) add(call *Call) origin {
	g.vertices = append(g.vertices, vertex{call: call})
	return origin(len(g.vertices) - 1)
}

func (g *graph) link(from, to origin) {
	if from == 0 || to == 0 || from == to {
		return
	}
	g.edges = append(g.edges, edge{to: to, next: g.vertices[from].first})
	g.vertices[from].first = int32(len(g.edges) - 1)
}

func (g *graph) alias(part, whole origin) {
	before := len(g.edges)
	if g.link(part, whole); len(g.edges) > before {
		g.edges[before].alias = true
	}
}

// through returns an origin of the given kind that derives from another.
func (g *graph) through(kind vertexKind, from origin) origin {
	if from == 0 {
		return 0
	}
	to := g.add(nil)
	g.link(from, to)
	v := &g.vertices[to]
	if v.kind = kind; kind == testVertex {
		return to
	}
	v.item, v.whole = g.vertices[from].item, cmp.Or(g.vertices[from].whole, from)
	if kind == itemVertex {
		v.item = to
	}
	g.alias(to, from)
	return to
}

// fill records that data is put in a container, and so in any that it is an item of.
func (g *graph) fill(data, container origin) {
	g.link(data, container)
	g.link(data, g.vertices[container].whole)
}

// calls returns the results of the accepted calls.
func (g *graph) calls(accept func(*Call) bool) (results []origin) {
	for i, v := range g.vertices {
		if v.call != nil && accept(v.call) {
			results = append(results, origin(i))
		}
	}
	return results
}

// spread returns, for each vertex, the nearest start that leads to it, or 0.
func (g *graph) spread(starts []origin, follows func(edge) bool) []origin {
	source := make([]origin, len(g.vertices))
	for _, start := range starts {
		source[start] = start
	}
	for i := 0; i < len(starts); i++ {
		from := starts[i]
		for e := g.vertices[from].first; e != 0; e = g.edges[e].next {
			if to := g.edges[e].to; source[to] == 0 && follows(g.edges[e]) {
				source[to] = source[from]
				starts = append(starts, to)
			}
		}
	}
	return source
}

// join returns an origin that derives from both a and b.
func (g *graph) join(a, b origin) origin {
	if a == 0 || a == b {
		return b
	}
	if b == 0 {
		return a
	}
	both := g.add(nil)
	g.link(a, both)
	g.link(b, both)
	return both
}

// A Flow says which values derive from a chosen set of calls.
type Flow struct {
	graph  *graph
	source []origin
}

// Flow follows the results of the calls that isSource accepts. A call's result
// derives from its receiver and arguments, so flow passes through encoding,
// formatting and any unknown function. It takes time linear in the program:
// ask once for each kind of source, not once for each sink.
func (p *Program) Flow(isSource func(*Call) bool) Flow {
	return p.FlowUntil(isSource, func(*Call) bool { return false })
}

// FlowUntil is like [Program.Flow], but no flow passes a call that stops accepts.
func (p *Program) FlowUntil(isSource, stops func(*Call) bool) Flow {
	g := &p.graph
	return Flow{g, g.spread(g.calls(isSource), func(e edge) bool {
		to := g.vertices[e.to]
		return !e.alias && to.kind != testVertex && (to.call == nil || !stops(to.call))
	})}
}

// Into returns the nearest source of the first of the values that has one, or
// nil. A list or an object derives from all that it ever holds.
func (f Flow) Into(values ...Value) *Call {
	for _, v := range values {
		if from := f.source[v.origin]; from != 0 {
			return f.graph.vertices[from].call
		}
	}
	return nil
}
