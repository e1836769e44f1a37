package ir

import (
	"strings"

	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// Files gives evaluation the files that come with a source.
type Files interface {
	// Data returns the content of a configuration file, whose path is spelled as a [Value] is.
	Data(path string) (datafile.Node, bool)
	// Module returns the [Program.Constants] of a module, named as in [Import].
	Module(name string) (datafile.Node, bool)
}

// exportsName is the variable for what a JavaScript module exports as a whole.
const exportsName = "exports"

// importModule returns the value of an imported module, with its constants if it comes with the source.
func (e *evaluator) importModule(name string) Value {
	v, done := e.modules[name]
	if done {
		return v
	}
	v = e.dialect.Resolve(name)
	if e.files != nil {
		if tree, ok := e.files.Module(name); ok && len(tree.Children) > 0 {
			v = e.build(tree, v.Name)
		}
	}
	e.modules[name] = v
	return v
}

// build returns the value of a tree. Within a module, objects keep their dotted names.
func (e *evaluator) build(n datafile.Node, name string) Value {
	if e.steps--; len(n.Children) == 0 && n.Text != "" {
		return TextOf(n.Text)
	}
	if n.List {
		list := e.container(List)
		for _, child := range n.Children {
			e.push(list, e.build(child, ""))
		}
		return list
	}
	object := e.container(Object)
	for _, child := range n.Children {
		var inner string
		if name != "" {
			inner = qualify(name, child.Key)
		}
		if function, ok := strings.CutSuffix(inner, "()"); ok {
			e.results[function] = e.build(child, inner)
		} else if len(object.Fields()) < maxFields-1 { // the rest stay unknown, as they would be without the file
			e.store(object, TextOf(child.Key), e.build(child, inner))
		}
	}
	if object.Name = name; name != "" { // one member must not seem to hold what is put in another
		object.origin = 0
	}
	return object
}

// loaded returns what a call yields from a file that comes with the source, or the zero Value.
func (e *evaluator) loaded(role Role, c *Call) Value {
	if e.files == nil {
		return Value{}
	}
	var path string
	switch role {
	case Parses:
		path = fileBehind(c.Arg(0).Call)
	case ParsesFile, ParsesInto:
		path = c.Arg(0, "dotenv_path").Text
	case ReadsText:
		path = fileBehind(c)
	default:
		return e.results[c.Name]
	}
	tree, ok := e.files.Data(path)
	if !ok || (role == ReadsText) != (len(tree.Children) == 0) {
		return Value{}
	}
	v := e.build(tree, "")
	if role == ParsesInto {
		e.extend(c.Receiver, v)
	}
	return v
}

// fileBehind returns the path of the file that a call such as open(p).read() reads, or "".
func fileBehind(c *Call) string {
	for range 4 { // open, read, decode, strip
		if c == nil {
			break
		}
		switch c.Method() {
		case "open", "read_text", "read_bytes", "readFile", "readFileSync":
			if c.Receiver.Kind == Text {
				return c.Receiver.Text
			}
			return c.Arg(0, "file").Text
		case "read", "decode", "strip", "trim", "toString":
			c = c.Receiver.Call
		default:
			return ""
		}
	}
	return ""
}

// export makes what is stored in a JavaScript module's exports a variable of the module.
func (e *evaluator) export(object Value, key string, v Value) {
	switch {
	case object.Name == "module" && key == exportsName:
		e.set(e.declare(e.module, exportsName), v)
		for _, f := range v.Fields() {
			e.export(Value{Name: exportsName}, f.Name, f.Value)
		}
	case (object.Name == exportsName || object.Name == "module.exports") && e.module.own(key) == nil:
		e.set(e.declare(e.module, key), v)
	}
}

// Constants returns the texts that the module's variables hold, and those that
// its functions return, under the name followed by "()". It is of a size
// linear in the source's; what is left out is unknown to an importer.
func (p *Program) Constants() datafile.Node {
	const deepest = 8
	left := p.nodes + spareSteps
	var tree func(key string, v Value, depth int) (datafile.Node, bool)
	tree = func(key string, v Value, depth int) (datafile.Node, bool) {
		if fn := v.function(); fn != nil {
			key, v = key+"()", fn.summary.result
		}
		for v.Kind == Text && v.or != nil && strings.HasPrefix(v.Text, "${") && v.or.Kind == Text {
			v = *v.or // a variable's default
		}
		n := datafile.Node{Key: key, List: v.Kind == List}
		if left--; v.Kind == Text || left < 0 || depth > deepest {
			n.Text = v.Text
			return n, strings.Trim(v.Text, Hole) != ""
		}
		for _, item := range v.Items() {
			child, ok := tree("", item, depth+1)
			if !ok {
				return n, false
			}
			n.Children = append(n.Children, child)
		}
		for _, f := range v.Fields() {
			if child, ok := tree(f.Name, f.Value, depth+1); ok && len(n.Children) < maxFields {
				n.Children = append(n.Children, child)
			}
		}
		return n, len(n.Children) > 0
	}
	var all datafile.Node
	for v := p.globals; v != nil; v = v.next {
		if child, ok := tree(v.name, v.value, 0); ok {
			all.Children = append(all.Children, child)
		}
	}
	return all
}
