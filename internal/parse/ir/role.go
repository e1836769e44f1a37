package ir

import (
	"slices"
	"strings"
)

// play acts out a call's role, and returns its result if the role gives one.
func (e *evaluator) play(role Role, c *Call, from origin) (Value, bool) {
	first, second := c.Arg(0, "name"), c.Arg(1)
	switch role {
	case Loads, LoadsRoot:
		return e.load(first, role == LoadsRoot)
	case GetsMember:
		return e.index(first, second), true
	case GetsItem:
		if v, ok := c.Receiver.Field(first.String()); ok {
			return v, true
		}
	case Appends:
		for _, arg := range c.Args {
			e.push(c.Receiver, arg)
		}
	case Extends:
		for _, arg := range c.Args {
			e.extend(c.Receiver, arg)
		}
		for _, k := range c.Keywords {
			e.store(c.Receiver, TextOf(k.Name), k.Value)
		}
	case Absorbs:
		e.absorb(c.Receiver, c.Inputs())
	case FillsFirst:
		e.absorb(first, c.Args)
	case FillsSecond:
		e.pour(c.Line, first, second)
	case Pipes:
		e.pour(c.Line, c.Receiver, first)
	case Chains:
		for i := 1; i < len(c.Args); i++ {
			e.pour(c.Line, c.Args[i-1], c.Args[i])
		}
	case Measures:
		e.callBack(c, from)
		return Value{}, true
	case Maps:
		return e.mapList(first, c.Receiver, from)
	case MapsSecond:
		return e.mapList(first, second, from)
	case Continues:
		if first.function() != nil || first.Name != "" {
			return e.invoke(first, Call{Line: c.Line, Args: []Value{c.Receiver}}), true
		}
	case Calls, Applies:
		return e.forward(c, role == Applies)
	}
	return Value{}, false
}

// pour records the call of to.write(from) that a copy between streams amounts to.
func (e *evaluator) pour(line int, from, to Value) {
	e.graph.link(from.origin, to.origin)
	if to.Name != "" {
		e.record(Call{Name: qualify(to.Name, "write"), Line: line, Receiver: to, Args: []Value{{origin: from.origin}}})
	}
}

func (e *evaluator) absorb(into Value, values []Value) {
	for _, v := range values {
		e.graph.link(v.origin, into.origin)
	}
}

func (e *evaluator) load(name Value, root bool) (Value, bool) {
	module, ok := name.Constant()
	if !ok || module == "" || len(module) > maxName {
		return Value{}, false
	}
	imported := e.dialect.Import(module)
	imported.Line = e.frame.line
	if key := (Literal{module, imported.Line}); !e.imported[key] {
		e.imported[key] = true
		e.program.Imports = append(e.program.Imports, imported)
	}
	if module = imported.Module; root {
		module, _, _ = strings.Cut(module, ".")
	}
	return e.dialect.Resolve(module), true
}

func (e *evaluator) mapList(f, collection Value, from origin) (Value, bool) {
	if f.function() == nil && (f.Name == "" || collection.Kind != List) {
		return Value{}, false
	}
	line, results := e.frame.line, e.container(List)
	e.graph.link(from, results.origin)
	e.each(collection, true, func(item Value) {
		e.push(results, e.invoke(f, Call{Line: line, Args: []Value{item}}))
	})
	return results, true
}

// forward evaluates f.call(this, ...) or f.apply(this, [...]).
func (e *evaluator) forward(c *Call, spread bool) (Value, bool) {
	if !c.Receiver.known() || len(c.Args) == 0 {
		return Value{}, false
	}
	args := c.Args[1:]
	if list := c.Arg(1); spread && list.Kind == List {
		args = list.Items()
	}
	return e.invoke(c.Receiver, Call{Line: c.Line, Args: slices.Clone(args)}), true
}
