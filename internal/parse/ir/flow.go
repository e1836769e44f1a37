package ir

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
	call  *Call // the call whose result this is, if any
	first int32 // the first edge out, or 0
}

type edge struct {
	to   origin
	next int32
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
	g.edges = append(g.edges, edge{to, g.vertices[from].first})
	g.vertices[from].first = int32(len(g.edges) - 1)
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
type Flow struct{ source []*Call }

// Flow follows the results of the calls that isSource accepts. A call's result
// derives from its receiver and arguments, so flow passes through encoding,
// formatting and any unknown function. It takes time linear in the program:
// ask once for each kind of source, not once for each sink.
func (p *Program) Flow(isSource func(*Call) bool) Flow {
	g := &p.graph
	source := make([]*Call, len(g.vertices))
	var queue []origin
	for i, v := range g.vertices {
		if v.call != nil && isSource(v.call) {
			source[i] = v.call
			queue = append(queue, origin(i))
		}
	}
	for i := 0; i < len(queue); i++ {
		from := queue[i]
		for e := g.vertices[from].first; e != 0; e = g.edges[e].next {
			if to := g.edges[e].to; source[to] == nil {
				source[to] = source[from]
				queue = append(queue, to)
			}
		}
	}
	return Flow{source}
}

// Into returns the nearest source of the first of the values that has one, or
// nil. A list or an object derives from all that it ever holds.
func (f Flow) Into(values ...Value) *Call {
	for _, v := range values {
		if v.origin != 0 && f.source[v.origin] != nil {
			return f.source[v.origin]
		}
	}
	return nil
}
