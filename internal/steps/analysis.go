package steps

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/ir"
)

// An analysis is what planning needs to know of one script's code. Python and
// JavaScript are parsed; other languages are searched for a few shell idioms.
type analysis struct {
	imports   []ir.Import
	mainGuard bool // it tests whether it was started or imported
	browser   bool // it uses the DOM, and nothing of Node.js

	cli         *commandSpec // what it declares to argparse, click or typer, or nil
	readsArgs   bool
	exactCount  bool      // it rejects any other number of arguments than one fixed number
	positional  signature // the arguments that it takes by index, with no default
	subcommands []string  // the words on which it branches
	fileFormat  string    // of the first file that it parses: "json", "yaml", "csv" or ""
}

func analyze(s parse.Script) *analysis {
	program := s.Program()
	if program == nil {
		return analyzeShell(s)
	}
	a := &analysis{imports: program.Imports, fileFormat: parsedFormat(program.Calls)}
	usesDOM, usesNode := false, strings.HasPrefix(s.Text, "#!") || slices.ContainsFunc(a.imports, func(i ir.Import) bool { return i.Builtin })
	program.Inspect(func(n *ir.Node) bool {
		switch n.Op {
		case ir.OpTest:
			a.comparison(n)
		case ir.OpName:
			a.readsArgs = a.readsArgs || isArgv(n) || n.Text == "parseArgs"
			usesNode = usesNode || n.Text == "process" || n.Text == "require"
		case ir.OpMember:
			a.readsArgs = a.readsArgs || isArgv(n) || n.Text == "parseArgs"
			a.mainGuard = a.mainGuard || slices.ContainsFunc([]string{"require.main", "import.meta.main", "process.argv"}, n.IsDotted)
			usesDOM = usesDOM || n.Kid(0).IsDotted("document") || n.Kid(0).IsDotted("window")
		}
		return true
	})
	if s.Lang == parse.Python {
		a.cli, a.positional = declaredCommand(program), indexedArguments(program, 1)
	} else {
		a.browser, a.positional = usesDOM && !usesNode, indexedArguments(program, 2)
	}
	return a
}

// comparison notes a main guard, a check of the argument count, or a test for a subcommand.
func (a *analysis) comparison(n *ir.Node) {
	left, right := n.Kid(0), n.Kid(1)
	switch n.Text {
	case ir.Case:
		a.addSubcommand(left)
	case "!=":
		a.exactCount = a.exactCount || left.Is(ir.OpCall) && left.Kid(0).IsDotted("len") && isArgv(left.Kid(1))
	case "==", "===", "in":
		if right.Is(ir.OpList) {
			right = right.Kid(0)
		} else if n.Text == "in" && !right.Is(ir.OpText) {
			break
		}
		if holdsCommand(left) {
			a.addSubcommand(right)
		}
	}
	a.mainGuard = a.mainGuard || left.IsDotted("__name__") || right.IsDotted("__name__")
}

// holdsCommand reports whether n is argv[i], or a variable named like a subcommand.
func holdsCommand(n *ir.Node) bool {
	if n.Is(ir.OpName) || n.Is(ir.OpMember) {
		return slices.ContainsFunc(commandWords, func(word string) bool { return strings.HasSuffix(n.Text, word) })
	}
	return n.Is(ir.OpIndex) && isArgv(n.Kid(0))
}

var subcommandName = lazy.Regexp(`^[a-z][\w-]*$`)

func (a *analysis) addSubcommand(n *ir.Node) {
	if n.Is(ir.OpText) && subcommandName().MatchString(n.Text) {
		a.subcommands = appendSubcommand(a.subcommands, n.Text)
	}
}

func appendSubcommand(words []string, word string) []string {
	if word == "help" || len(words) >= maxSignatures {
		return words
	}
	return appendNew(words, word)
}

// parsedFormat returns the format of the first file that the calls parse, or "".
func parsedFormat(calls []*ir.Call) (format string) {
	line := 0
	for _, c := range calls {
		if found := formatOf(c); found != "" && (format == "" || c.Line < line) {
			format, line = found, c.Line
		}
	}
	return format
}

func formatOf(c *ir.Call) string {
	input := c.Arg(0)
	if input.Name == "sys.stdin" || input.Name == "sys.stdin.read()" || input.Name == "urllib.request.urlopen()" {
		return ""
	}
	switch c.Name {
	case "json.load":
		return "json"
	case "json.loads", "JSON.parse":
		if input.Call != nil && strings.HasPrefix(input.Call.Method(), "read") && !strings.HasPrefix(input.Call.Name, "urllib.") {
			return "json"
		}
	case "yaml.load", "yaml.safe_load", "js-yaml.load":
		return "yaml"
	case "csv.reader", "csv.DictReader":
		return "csv"
	}
	if c.Method() == "read_csv" {
		return "csv"
	}
	return ""
}

var (
	shellSource    = lazy.Regexp(`(?m)(?:^|[;&|])[ \t]*(?:source|\.)[ \t].*?([\w.-]+\.(?:sh|bash|ps1))\b`)
	shellReadsArgs = lazy.Regexp(`\bargv\b|\$\{?[1-9@#*]|getopts`)
	shellCase      = lazy.Regexp(`(?m)^\s*"?([a-z][\w-]*)"?(?:\s*\|[^()\n]*)?\)`)
	// shellArgument matches $1 or ${1:?}, and the variable that it is assigned to.
	shellArgument = lazy.Regexp(`(?m)^(?:readonly |export )?(?:(\w+)=|[^\s#].*?)"?\$(?:\{([1-9])(?::?\?|\})|([1-9])(?:"|$))`)
)

// analyzeShell searches a script in a language that has no [ir] front end.
func analyzeShell(s parse.Script) *analysis {
	a := &analysis{mainGuard: strings.Contains(s.Text, `"${BASH_SOURCE[0]}" =`)}
	code := s.Text[:min(len(s.Text), maxSource)]
	a.readsArgs = shellReadsArgs().MatchString(code)
	if s.Lang == parse.Shell || s.Lang == parse.PowerShell {
		for _, name := range captures(shellSource(), code) {
			a.imports = append(a.imports, ir.Import{Module: path.Base(name), Local: true})
		}
	}
	if s.Lang != parse.Shell || !a.readsArgs {
		return a
	}
	for _, word := range captures(shellCase(), code) {
		a.subcommands = appendSubcommand(a.subcommands, word)
	}
	for _, m := range shellArgument().FindAllStringSubmatch(code, -1) {
		if !strings.Contains(m[0], "()") { // else it is a function's own
			a.positional = a.positional.withName(int(cmp.Or(m[2], m[3])[0]-'1'), m[1])
		}
	}
	return a
}
