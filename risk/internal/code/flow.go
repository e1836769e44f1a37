package code

// An origin is a node in the graph of data flow. The graph may have cycles.
// It is kept whole, not summarised in each value, so that no amount of padding
// between a source and a sink can push the source out.
type origin struct {
	id   int
	call *Call // the call whose result this is, if any
	into []*origin
}

// A Flow says which values derive from a chosen set of calls.
type Flow struct{ source []*Call }

// Flow follows the results of the calls that isSource accepts. A call's result
// derives from its receiver and arguments, so flow passes through encoding,
// formatting and any unknown function. It takes time linear in the program:
// ask once for each kind of source, not once for each sink.
func (p *Program) Flow(isSource func(*Call) bool) Flow {
	source := make([]*Call, len(p.origins))
	var queue []*origin
	for _, o := range p.origins {
		if o.call != nil && isSource(o.call) {
			source[o.id] = o.call
			queue = append(queue, o)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, next := range queue[i].into {
			if source[next.id] == nil {
				source[next.id] = source[queue[i].id]
				queue = append(queue, next)
			}
		}
	}
	return Flow{source}
}

// Into returns the nearest source of the first of the values that has one, or
// nil. A list or an object derives from all that it holds.
func (f Flow) Into(values ...Value) *Call {
	for _, v := range values {
		if v.origin != nil && f.source[v.origin.id] != nil {
			return f.source[v.origin.id]
		}
	}
	return nil
}
