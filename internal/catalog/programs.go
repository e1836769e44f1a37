package catalog

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

var (
	programs = sync.OnceValue(func() map[string][]*table.Row {
		rows := table.Parse(string(read("programs.txt")))
		for _, m := range managers() {
			own := m.rows()
			for _, name := range m.Names {
				rows[name] = append(rows[name], own...)
			}
		}
		return rows
	})
	redFlags = sync.OnceValue(func() map[string][]*table.Row { return table.Parse(string(read("red-flags.txt"))) })
)

// Program returns the rows that say what a program does, whatever version its
// name ends in. It returns nil for a program that is not known.
func Program(name string) []*table.Row {
	if rows, ok := programs()[name]; ok {
		return rows
	}
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if strings.HasPrefix(name, "mkfs.") {
		name = "mkfs"
	}
	return programs()[withoutVersion(name)]
}

// RedFlags returns the rows of red-flags.txt for a program, for "*", or for a
// variable as "NAME=".
func RedFlags(name string) []*table.Row { return redFlags()[name] }

// Family gives one name to the versions and parts of a program, such as
// "python" to python3.12 and "git" to git-remote-https.
func Family(name string) string {
	switch stem := withoutVersion(name); {
	case stem == "python", stem == "pip", stem == "perl", stem == "ruby":
		return stem
	case name == "nodejs":
		return "node"
	case strings.HasPrefix(name, "git-"):
		return "git"
	}
	return name
}

// effectOf returns the first effect with that verb in any of the rows.
func effectOf(rows []*table.Row, verb string) (table.Effect, bool) {
	for _, row := range rows {
		if i := slices.IndexFunc(row.Effects, func(e table.Effect) bool { return e.Verb == verb }); i >= 0 {
			return row.Effects[i], true
		}
	}
	return table.Effect{}, false
}

// IsInterpreter reports whether a program, given by name or path, runs code that it is given.
func IsInterpreter(program string) bool {
	_, ok := effectOf(Program(path.Base(program)), "interprets")
	return ok
}

// IsShell reports whether a program is a shell.
func IsShell(program string) bool {
	e, _ := effectOf(Program(program), "interprets")
	return e.Language == "shell"
}

// IsWrapper reports whether a program starts another on behalf of its caller, as
// env, sudo and xargs do. A package manager is not one.
func IsWrapper(program string) bool {
	_, isManager := ManagerNamed(program)
	_, runs := effectOf(Program(program), "runs")
	return runs && !isManager
}

// IsRuntime reports whether a program is a file that runs a language's scripts.
func IsRuntime(program string) bool {
	return IsInterpreter(program) && !Builtins.Has(program) ||
		slices.ContainsFunc(languages(), func(l Language) bool { return slices.Contains(l.Runtimes, program) })
}

// RunsScripts reports whether a program may run a script that is named among its arguments.
func RunsScripts(program string) bool {
	m, _ := ManagerNamed(program)
	return IsInterpreter(program) || IsRuntime(program) || len(m.Run)+len(m.Wraps) > 0
}

// RunsAnything reports whether a command line that starts with these words can
// go on to run any code at all.
func RunsAnything(words []string) bool {
	rows := Program(words[0])
	c := ParseCommand(words, rows)
	if m, ok := ManagerNamed(words[0]); ok && len(words) == 1 && len(m.Wraps) > 0 {
		return true
	}
	return slices.ContainsFunc(rows, func(row *table.Row) bool {
		rest, ok := c.Match(row.When)
		return ok && len(rest.Operands)+len(rest.Flags) == 0 && slices.ContainsFunc(row.Effects, func(e table.Effect) bool {
			return e.Verb == "interprets" || e.Verb == "evaluates" || e.Verb == "runs" && e.Selectors[0] == "args"
		})
	})
}

// Powers returns the system capabilities that a program uses whatever its arguments are.
func Powers(program string) (capabilities []string) {
	program = path.Base(program)
	for _, row := range slices.Concat(RedFlags(program), Program(program)) {
		for _, e := range row.Effects {
			if isPower(row, e) {
				capabilities = append(capabilities, e.Verb)
			}
		}
	}
	return capabilities
}

func isPower(row *table.Row, e table.Effect) bool {
	return len(row.When) == 0 && strings.HasPrefix(e.Verb, "system.")
}

// An Intent is a capability that a command line shows, and its target.
type Intent struct{ Capability, Target string }

// intentCapabilities start the capabilities that no system call is sure to show.
var intentCapabilities = []string{"package.", "git.", "system.", "user.", "net.database", "net.raw"}

// Intents returns what a command line means beyond its program's [Powers] and
// beyond the files and hosts that a probe sees for itself.
func Intents(words []string) (intents []Intent) {
	words = UnwrapModule(words)
	rows := slices.Concat(RedFlags(words[0]), Program(words[0]))
	c := ParseCommand(words, rows)
	for _, row := range rows {
		rest, ok := c.Match(row.When)
		for _, e := range row.Effects {
			if !ok || isPower(row, e) || !slices.ContainsFunc(intentCapabilities, func(start string) bool { return strings.HasPrefix(e.Verb, start) }) {
				continue
			}
			intent := Intent{e.Verb, strings.TrimPrefix(e.Selectors[0], "'")}
			switch e.Selectors[0] {
			case "self":
				intent.Target = Family(words[0])
			case "subcommand":
				intent.Target = rest.Subcommand
			case "any":
				intent.Target = "*"
			}
			if !slices.Contains(intents, intent) {
				intents = append(intents, intent)
			}
		}
	}
	return intents
}

// UnwrapModule reads "python3 -m pip install" as "pip install".
func UnwrapModule(words []string) []string {
	if Family(words[0]) != "python" {
		return words
	}
	c := ParseCommand(words, Program(words[0]))
	for _, f := range c.Flags {
		if f.Flag == "-m" && f.Text != "" && (len(c.Operands) == 0 || f.Index < c.Operands[0].Index) {
			return append([]string{f.Text}, words[f.Index+1:]...)
		}
	}
	return words
}

// Wrapped returns the index of the program that a command line really runs: the
// first word after any wrappers that pass their arguments on as they are, such
// as "sudo -u x" or "timeout 30". It is len(words) if they wrap nothing.
func Wrapped(words []string) (index int) {
	const maxWrappers, maxWords = 16, 64 // which keep the cost of a long line linear
	for range maxWrappers {
		if index == len(words) || !IsWrapper(words[index]) {
			break
		}
		rows := Program(words[index])
		e, _ := effectOf(rows, "runs")
		if len(e.Labels) > 0 || words[index] == "command" { // it adds arguments, or may only look one up
			break
		}
		operands := ParseCommand(words[index:min(index+maxWords, len(words))], rows).Operands
		if e.Selectors[0] == "rest" {
			operands = operands[min(1, len(operands)):]
		}
		first := slices.IndexFunc(operands, func(a Arg) bool { return !IsAssignment(a.Text) })
		if first < 0 {
			return len(words)
		}
		index += operands[first].Index
	}
	return index
}
