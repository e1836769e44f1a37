package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// A decoratorReader builds the commands of click and typer, which are declared
// by decorators and by the parameters of functions.
type decoratorReader struct {
	calls    map[*ir.Node]*ir.Call   // the first evaluation of each call
	commands map[string]*commandSpec // by the name of a function, or of a Typer()'s variable
	roots    []*commandSpec          // those that no other is known to hold
	nested   map[*commandSpec]bool
	callback map[*commandSpec]bool // typer applications that have one
	typer    bool
}

// decoratedCommand returns the command that a program declares to click or typer, or nil.
func decoratedCommand(program *ir.Program) *commandSpec {
	r := decoratorReader{
		calls: map[*ir.Node]*ir.Call{}, commands: map[string]*commandSpec{},
		nested: map[*commandSpec]bool{}, callback: map[*commandSpec]bool{}, typer: imports(program, "typer"),
	}
	for _, c := range slices.Backward(program.Calls) {
		r.calls[c.Site] = c
	}
	delete(r.calls, nil)
	functions := program.Functions[:min(len(program.Functions), maxDeclarations)]
	for _, f := range functions {
		r.function(f)
	}
	attached := 0
	for _, c := range program.Calls {
		switch method := c.Method(); {
		case c.Name == "typer.run":
			if i := slices.IndexFunc(functions, func(f ir.Function) bool { return c.Site.Kid(1).IsDotted(f.Name) }); i >= 0 {
				root := &commandSpec{}
				r.typerParameters(root, functions[i])
				return root
			}
		case (method == "add_command" || method == "add_typer") && attached < maxDeclarations:
			attached++
			r.attach(c)
		}
	}
	return r.root()
}

// root returns the first group that no other holds, or else the last lone command.
func (r *decoratorReader) root() (root *commandSpec) {
	for _, spec := range r.roots {
		if !r.nested[spec] && (root == nil || len(root.children) == 0) {
			root = spec
		}
	}
	// Typer runs an application's only command without its name.
	if root != nil && r.typer && len(root.children) == 1 && len(root.children[0].children) == 0 && !r.callback[root] {
		return root.children[0]
	}
	return root
}

// group returns the command that a variable holds, adding it if it is new.
func (r *decoratorReader) group(variable string) *commandSpec {
	if r.commands[variable] == nil {
		r.commands[variable] = &commandSpec{}
		r.roots = append(r.roots, r.commands[variable])
	}
	return r.commands[variable]
}

func (r *decoratorReader) function(f ir.Function) {
	var spec *commandSpec
	for _, node := range f.Decorators {
		c := r.calls[node]
		if c == nil {
			continue
		}
		switch method := c.Method(); {
		case method == "callback" && r.typer:
			spec = r.group(receiverVariable(c))
			r.callback[spec] = true
		case method == "command" || method == "group":
			name := cmp.Or(constant(c.Arg(0, "name")), strings.ReplaceAll(f.Name, "_", "-"))
			if strings.HasSuffix(c.Name, "click."+method) {
				spec = &commandSpec{name: name}
				r.roots = append(r.roots, spec)
			} else {
				spec = r.group(receiverVariable(c)).subcommand(name)
			}
			r.commands[f.Name] = spec
		case spec != nil && (method == "argument" || method == "option"):
			(&container{commandSpec: spec}).argument(c)
		}
	}
	if spec != nil && r.typer {
		r.typerParameters(spec, f)
	}
}

// attach reads group.add_command(command) or app.add_typer(other, name=...).
func (r *decoratorReader) attach(c *ir.Call) {
	argument := c.Site.Kid(1)
	if !argument.Is(ir.OpName) || r.commands[argument.Text] == nil {
		return
	}
	child, parent := r.commands[argument.Text], r.group(receiverVariable(c))
	r.nested[child] = true
	if name := cmp.Or(constant(c.Arg(1, "name")), child.name); name != "" {
		parent.subcommand(name).inherit(child)
	} else {
		parent.inherit(child)
	}
}

// receiverVariable returns "app" for app.command().
func receiverVariable(c *ir.Call) string {
	if n := c.Site.Kid(0).Kid(0); n != nil {
		return n.Text
	}
	return ""
}

// typerParameters adds the parameters of f that have no default.
func (r *decoratorReader) typerParameters(spec *commandSpec, f ir.Function) {
	for _, param := range f.Params {
		kind, declared, required := param.Annotation, r.calls[param.Default], param.Default == nil
		if declared != nil { // name: str = typer.Option(...)
			first := declared.Site.Kid(1)
			_, hasDefault := declared.Keyword("default")
			required = !hasDefault && (len(declared.Args) == 0 || first.Is(ir.OpOther) && len(first.Kids) == 0)
		} else if inner := kind.Kid(1); kind.Is(ir.OpIndex) && kind.Kid(0) != nil && kind.Kid(0).Text == "Annotated" {
			kind, declared = inner.Kid(0), r.calls[inner.Kid(1)]
		}
		if !required || kind != nil && kind.Text == "Context" || declared != nil && !strings.HasPrefix(declared.Name, "typer.") {
			continue
		}
		p := parameter{name: param.Name}
		if declared != nil {
			p.help = keywordText(declared, "help")
		}
		if declared != nil && declared.Method() == "Option" {
			p.flag = "--" + strings.ReplaceAll(param.Name, "_", "-")
			if i := slices.IndexFunc(declared.Args, func(v ir.Value) bool { return strings.HasPrefix(constant(v), "--") }); i >= 0 {
				p.flag = declared.Args[i].Text
			}
		}
		if kind != nil {
			p.setType(kind.Text)
		}
		spec.require(p, 1)
	}
}
