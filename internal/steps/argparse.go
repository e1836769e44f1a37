package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// A commandSpec is a command or subcommand as declared to argparse, click or typer.
type commandSpec struct {
	name         string // "" for the program itself
	required     signature
	children     []*commandSpec
	alternatives bool // some of its options exclude each other
}

const (
	maxDeclarations = 2000 // read from one script
	maxCommandDepth = 8    // of subcommands, which a script can make a cycle of
)

// declaredCommand returns the command line that a Python program declares, or nil.
func declaredCommand(program *ir.Program) *commandSpec {
	if imports(program, "click", "rich_click", "asyncclick", "typer") {
		if root := decoratedCommand(program); root != nil {
			return root
		}
	}
	if imports(program, "argparse", "configargparse") {
		return argparseCommand(program.Calls)
	}
	return nil
}

func imports(program *ir.Program, modules ...string) bool {
	return slices.ContainsFunc(program.Imports, func(i ir.Import) bool {
		top, _, _ := strings.Cut(i.Module, ".")
		return slices.Contains(modules, top)
	})
}

// A container is an object on which add_argument is called: a parser or a group.
type container struct {
	*commandSpec
	needsOne bool // it is a required group of alternatives, with none chosen yet
}

// An argparseReader replays a program's calls to argparse.
type argparseReader struct {
	containers map[*ir.Call]*container // by the call that returned each
	parsers    []*commandSpec          // one for each ArgumentParser()
	parsed     *commandSpec            // the first on which parse_args is called
	untraced   *container              // stands for any parser whose origin is unknown
}

func argparseCommand(calls []*ir.Call) *commandSpec {
	r := argparseReader{containers: map[*ir.Call]*container{}, untraced: &container{commandSpec: &commandSpec{}}}
	declarations := 0
	for _, c := range calls {
		if declarations < maxDeclarations && r.replay(c) {
			declarations++
		}
	}
	if declarations == 0 {
		return nil
	}
	root := r.untraced.commandSpec
	if r.parsed != nil && r.parsed != root {
		root.inherit(r.parsed)
	} else if len(r.parsers) > 0 {
		// Parents come before the parsers that inherit from them.
		root.inherit(r.parsers[len(r.parsers)-1])
	}
	return root
}

// replay applies one call, and reports whether it declared anything.
func (r *argparseReader) replay(c *ir.Call) bool {
	on := cmp.Or(r.containers[c.Receiver.Call], r.untraced)
	switch c.Method() {
	case "ArgumentParser":
		r.parsers = append(r.parsers, r.parser(c, &commandSpec{}))
	case "add_parser":
		name, _ := c.Arg(0, "name").Constant()
		r.parser(c, on.subcommand(name))
	case "add_subparsers", "add_argument_group":
		r.containers[c] = &container{commandSpec: on.commandSpec}
	case "add_mutually_exclusive_group":
		on.alternatives = true
		r.containers[c] = &container{on.commandSpec, isTrue(c, "required")}
	case "add_argument":
		// The receiver's name tells this method from that of Selenium's options.
		if on != r.untraced || !strings.HasSuffix(c.Receiver.Name, "Options()") {
			on.argument(c)
		}
	case "parse_args":
		if r.parsed == nil && on != r.untraced {
			r.parsed = on.commandSpec
		}
		return false
	default:
		return false
	}
	return true
}

// parser notes that c returns the parser of spec, which inherits from any parents.
func (r *argparseReader) parser(c *ir.Call, spec *commandSpec) *commandSpec {
	r.containers[c] = &container{commandSpec: spec}
	parents, _ := c.Keyword("parents")
	for _, parent := range parents.Items() {
		if from := r.containers[parent.Call]; from != nil {
			spec.inherit(from.commandSpec)
		}
	}
	return spec
}

// subcommand returns the child of that name, adding it if it is new. One whose
// name is unknown cannot be called, so it is left detached.
func (s *commandSpec) subcommand(name string) *commandSpec {
	if i := slices.IndexFunc(s.children, func(c *commandSpec) bool { return c.name == name }); i >= 0 {
		return s.children[i]
	}
	child := &commandSpec{name: name}
	if name != "" && !strings.Contains(name, ir.Hole) {
		s.children = append(s.children, child)
	}
	return child
}

func (s *commandSpec) inherit(from *commandSpec) {
	s.required = append(s.required, from.required...)
	s.required = s.required[:min(len(s.required), maxParameters)]
	s.children = append(s.children, from.children...)
	s.children = s.children[:min(len(s.children), maxSignatures)]
	s.alternatives = s.alternatives || from.alternatives
}

// argument reads add_argument, click.argument or click.option, and keeps the
// parameter if it is required.
func (on *container) argument(c *ir.Call) {
	var name string
	for _, arg := range c.Args {
		if s, ok := arg.Constant(); ok && (name == "" || strings.HasPrefix(s, "--") && !strings.HasPrefix(name, "--")) {
			name = s
		}
	}
	isFlag := strings.HasPrefix(name, "-")
	_, hasDefault := c.Keyword("default")
	// A positional with nargs="?" and no default is usually needed all the same.
	if name == "" || !on.needsOne && !isTrue(c, "required") && (isFlag || hasDefault) {
		return
	}
	on.needsOne = false
	p := parameter{name: name, help: keywordText(c, "help")}
	if isFlag {
		p.flag = name
	}
	kind, _ := c.Keyword("type")
	choices, hasChoices := c.Keyword("choices")
	if kind.Call != nil && kind.Call.Method() == "Choice" {
		choices, hasChoices = kind.Call.Arg(0, "choices"), true
	}
	switch action := keywordText(c, "action"); {
	case strings.HasPrefix(action, "store_") || action == "count" || isTrue(c, "is_flag"):
		p.name = ""
	case hasChoices:
		p.literal = firstChoice(choices)
	default:
		p.setType(kind.Name)
	}
	nargs, _ := c.Keyword("nargs")
	times, _ := nargs.Int()
	on.require(p, times)
}

// setType applies the name of a Python type.
func (p *parameter) setType(name string) {
	if name == "int" || name == "float" {
		p.literal = "1"
	} else if containsAny(name, "Path", "File") {
		p.help += " path"
	}
}

// require adds a parameter that takes so many values. A declaration that is
// evaluated twice counts once.
func (s *commandSpec) require(p parameter, values int) {
	if slices.Contains(s.required, p) {
		return
	}
	for range min(max(values, 1), maxParameters-len(s.required)) {
		s.required = append(s.required, p)
		p.flag = ""
	}
}

// firstChoice returns the first element of a list, a dictionary or a range, or "".
func firstChoice(v ir.Value) string {
	if c := v.Call; c != nil && v.Kind == ir.Unknown {
		switch c.Name {
		case "range":
			if len(c.Args) == 1 {
				return "0"
			}
			return constant(c.Arg(0))
		case "list", "tuple", "sorted", "set":
			v = c.Arg(0)
		}
	}
	for _, item := range v.Items() {
		if s := constant(item); s != "" {
			return s
		}
	}
	if fields := v.Fields(); len(fields) > 0 {
		return constant(ir.TextOf(fields[0].Name))
	}
	return ""
}

// constant returns the text of v, or "" unless all of it is known.
func constant(v ir.Value) string {
	if s, ok := v.Constant(); ok {
		return s
	}
	return ""
}

func keywordText(c *ir.Call, name string) string {
	v, _ := c.Keyword(name)
	return v.Text
}

func isTrue(c *ir.Call, keyword string) bool {
	v, _ := c.Keyword(keyword)
	return v.Kind == ir.Bool && v.Text == "true"
}

// signatures returns one way to call each of the first subcommands, or else
// the command itself.
func (s *commandSpec) signatures() (all []signature) {
	for _, child := range s.children[:min(len(s.children), maxSignatures)] {
		sig := slices.Clone(s.required)
		for range maxCommandDepth {
			sig = append(append(sig, parameter{literal: child.name}), child.required...)
			if len(child.children) == 0 {
				break
			}
			child = child.children[0]
		}
		all = append(all, sig)
	}
	if all == nil {
		return []signature{s.required}
	}
	return all
}
