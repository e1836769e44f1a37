package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
)

var (
	declaration = lazy.Regexp(`(?:(\w+) *= *)?(\w*)\)?\s*\.(add_argument|add_parser|add_subparsers|add_mutually_exclusive_group|add_argument_group|argument|option|command)\(`)
	keyword     = lazy.Regexp(`^(\w+)\s*=\s*`)
	quoted      = lazy.Regexp(`"([^"\n]*)"|'([^'\n]*)'`)
	number      = lazy.Regexp(`^\W*(?:range\()?(\d+)`)
	function    = lazy.Regexp(`\bdef (\w+)\(`)
)

// A parser is a command, or a subcommand, of argparse, click or typer.
type parser struct {
	name     string
	required signature
	children []*parser
}

// A receiver is a variable to which arguments are added.
type receiver struct {
	*parser
	wantsOne bool // it is a required group of alternatives, with none chosen yet
}

// maxDeclarations bounds the work for one script.
const maxDeclarations = 500

// declaredSignatures reads what Python code declares to argparse, click or
// typer, and reports whether it declares anything.
func declaredSignatures(code string) ([]signature, bool) {
	if !containsAny(code, "argparse", "click", "typer") {
		return nil, false
	}
	decorates := containsAny(code, "import click", "import typer")
	top := &parser{}
	latest, receivers, declared := top, map[string]*receiver{}, false
	for _, at := range declaration().FindAllStringSubmatchIndex(code, maxDeclarations) {
		variable, method, rest := code[max(at[2], 0):max(at[3], 0)], code[at[6]:at[7]], code[at[1]:]
		if !strings.HasPrefix(method, "add_") && !decorates {
			continue
		}
		declared = true
		owner, call := code[at[4]:at[5]], parseCall(rest)
		on := cmp.Or(receivers[owner], &receiver{parser: top})
		if owner == "" {
			on = &receiver{parser: latest} // a chained call
		}
		switch method {
		case "add_parser":
			latest = on.add(firstString(strings.Join(call.positional, " ")))
			receivers[variable] = &receiver{parser: latest}
		case "command":
			latest = top.addDecorated(call, rest, owner != "click" && (strings.Contains(code, ".group(") || strings.Count(code, ".command(") > 1))
		case "add_argument":
			on.argument(call, code)
		case "argument", "option":
			(&receiver{parser: latest}).argument(call, code)
		default:
			receivers[variable] = &receiver{on.parser, method == "add_mutually_exclusive_group" && call.named["required"] == "True"}
		}
	}
	return top.signatures(), declared
}

func (p *parser) add(name string) *parser {
	child := &parser{name: name}
	if name != "" {
		p.children = append(p.children, child)
	}
	return child
}

// addDecorated reads a command of click or typer, whose function is next in code.
func (p *parser) addDecorated(decorator pythonCall, code string, isSubcommand bool) *parser {
	at := function().FindStringSubmatchIndex(code[:min(len(code), maxCall)])
	if at == nil {
		return p
	}
	if isSubcommand {
		p = p.add(cmp.Or(firstString(strings.Join(decorator.positional, " ")+decorator.named["name"]), strings.ReplaceAll(code[at[2]:at[3]], "_", "-")))
	}
	for _, text := range parseCall(code[at[1]:]).positional {
		name, annotation, _ := strings.Cut(text, ":")
		compact := strings.Join(strings.Fields(annotation), "")
		if strings.Contains(compact, "typer.Option(...") {
			p.required = append(p.required, parameter{flag: "--" + strings.ReplaceAll(name, "_", "-"), name: name})
		} else if containsAny(compact, "typer.Argument(...", "typer.Argument(help") {
			p.required = append(p.required, parameter{name: name, help: annotation})
		}
	}
	return p
}

func (r *receiver) argument(call pythonCall, code string) {
	var name string
	for _, text := range call.positional {
		if s := firstString(text); name == "" || strings.HasPrefix(s, "--") && !strings.HasPrefix(name, "--") {
			name = s
		}
	}
	nargs, isFlag := firstString(call.named["nargs"]), strings.HasPrefix(name, "-")
	_, hasDefault := call.named["default"]
	// A positional that is optional and has no default is seldom so in earnest.
	required := r.wantsOne || call.named["required"] == "True" || !isFlag && !hasDefault
	if name == "" || !required {
		return
	}
	r.wantsOne = false
	p := parameter{name: name, help: call.named["help"]}
	if isFlag {
		p.flag = name
	}
	kind := call.named["type"]
	choices := call.named["choices"]
	if strings.Contains(kind, "Choice") {
		choices = kind
	}
	switch {
	case containsAny(call.named["action"], "store_", "count"):
		p.name = ""
	case choices != "":
		p.literal = cmp.Or(strings.Join(captures(number(), choices), ""), firstString(choices), firstOfConstant(choices, code))
	case kind == "int" || kind == "float":
		p.literal = "1"
	case containsAny(kind, "Path", "File"):
		p.help += " path"
	}
	times := 1
	if n := cmp.Or(nargs, call.named["nargs"]); len(n) == 1 && n >= "2" && n <= "9" {
		times = int(n[0] - '0')
	}
	for range times {
		r.required = append(r.required, p)
		p.flag = ""
	}
}

func (p *parser) signatures() (all []signature) {
	own := p.required
	if p.name != "" {
		own = slices.Concat(signature{{literal: p.name}}, own)
	}
	for _, child := range p.children[:min(len(p.children), maxSignatures)] {
		all = append(all, slices.Concat(own, child.signatures()[0]))
	}
	if all == nil {
		return []signature{own}
	}
	return all
}

// A pythonCall is the source of a call's arguments.
type pythonCall struct {
	positional []string
	named      map[string]string
}

const maxCall = 4 << 10

// parseCall reads arguments from the text after an opening parenthesis.
func parseCall(text string) pythonCall {
	call := pythonCall{named: map[string]string{}}
	text = text[:min(len(text), maxCall)]
	depth, start, inside := 0, 0, byte(0)
	for i := 0; i < len(text) && depth >= 0; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case inside != 0:
			if c == inside {
				inside = 0
			}
		case c == '"' || c == '\'':
			inside = c
		case strings.IndexByte("([{", c) >= 0:
			depth++
		case depth == 0 && (c == ',' || c == ')'):
			argument := strings.TrimSpace(text[start:i])
			if m := keyword().FindStringSubmatch(argument); m != nil {
				call.named[m[1]] = argument[len(m[0]):]
			} else {
				call.positional = append(call.positional, argument)
			}
			if start = i + 1; c == ')' {
				return call
			}
		case strings.IndexByte(")]}", c) >= 0:
			depth--
		}
	}
	return call
}

var constantName = lazy.Regexp(`\b[A-Z_][A-Z_0-9]{2,}\b`)

// firstOfConstant returns the first string of the table that an expression names.
func firstOfConstant(expression, code string) string {
	name := constantName().FindString(expression)
	for _, separator := range []string{" =", ":"} {
		if _, value, ok := strings.Cut(code, "\n"+name+separator); ok && name != "" {
			return firstString(value[:min(len(value), maxCall)])
		}
	}
	return ""
}

func firstString(text string) string {
	if m := quoted().FindStringSubmatch(text); m != nil {
		return m[1] + m[2]
	}
	return ""
}
