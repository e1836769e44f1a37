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
		return e.getItem(c, from)
	case Spawns:
		return e.spawn(c)
	case Searches:
		return e.search(c, from)
	case AddsOption:
		e.addOption(c)
	case Finds:
		return e.find(c, from)
	case Appends, Extends, Absorbs:
		e.addTo(role, c)
	case FillsFirst:
		return e.fillFirst(c)
	case Collects:
		return e.collect(c, from)
	case FillsSecond:
		e.pour(c.Line, first, second)
	case Pipes:
		e.pour(c.Line, c.Receiver, first)
	case Chains:
		for i := 1; i < len(c.Args); i++ {
			e.pour(c.Line, c.Args[i-1], c.Args[i])
		}
	case Measures:
		return e.measure(c, from), true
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

// addTo puts the arguments of a call in its receiver.
func (e *evaluator) addTo(role Role, c *Call) {
	switch role {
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
	}
}

func (e *evaluator) getItem(c *Call, from origin) (Value, bool) {
	first, second := c.Arg(0, "name"), c.Arg(1)
	if v, ok := c.Receiver.Field(first.String()); ok {
		if inner, ok := v.Field(second.Text); ok { // a section and a key
			return inner, true
		}
		return v, true
	}
	if strings.Contains(second.Text, "://") { // the default is where a request goes unless the user says otherwise
		return Value{Kind: Text, Text: second.Text, origin: from}, true
	}
	if isVariableName(first.Text) && c.Receiver.origin != 0 {
		return e.orDefault(Value{origin: e.pickField(c.Receiver.origin, first.Text)}, second), true
	}
	return Value{}, false
}

func (e *evaluator) fillFirst(c *Call) (Value, bool) {
	first := c.Arg(0)
	e.absorb(first, c.Args)
	if first.Kind == Object && c.Method() == "assign" {
		for _, source := range c.Args[1:] {
			e.extend(first, source)
		}
		return first, true
	}
	return Value{}, false
}

func (e *evaluator) collect(c *Call, from origin) (Value, bool) {
	if len(c.Keywords) > 0 {
		object := e.container(Object)
		e.graph.link(from, object.origin)
		for _, k := range c.Keywords {
			e.store(object, TextOf(k.Name), k.Value)
		}
		return object, true
	}
	return Value{}, false
}

// search evaluates a regular expression, which picks a field if it is for the value of one key.
func (e *evaluator) search(c *Call, from origin) (Value, bool) {
	if m := keyPattern().FindStringSubmatch(c.Arg(0).Text); m != nil && matchesOneLine(c) {
		return Value{Name: c.Name + "()", origin: e.pickField(from, m[1])}, true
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
		e.graph.fill(v.origin, into.origin)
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
	return e.importModule(module), true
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

// spawn evaluates a call that is handed to a thread.
func (e *evaluator) spawn(c *Call) (Value, bool) {
	target, ok := c.Keyword("target")
	args := c.Arg(-1, "args").Items()
	if !ok && len(c.Args) > 0 {
		target, args = c.Args[0], c.Args[1:]
	}
	if target.function() == nil && target.Name == "" || len(args) == 0 {
		return Value{}, false
	}
	return Value{Name: c.Name + "()", origin: e.invoke(target, Call{Line: c.Line, Args: slices.Clone(args)}).origin}, true
}

// addOption remembers the default of a command-line option, if that is a URL.
func (e *evaluator) addOption(c *Call) {
	for _, v := range c.Arg(-1, "default").Alternatives() {
		if strings.Contains(v.Text, "://") {
			name := strings.TrimLeft(c.Arg(-1, "dest").Text, "-")
			for _, flag := range c.Args {
				if long, ok := strings.CutPrefix(flag.Text, "--"); ok && name == "" {
					name = strings.ReplaceAll(long, "-", "_")
				}
			}
			e.options[name] = v.Text
		}
	}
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
