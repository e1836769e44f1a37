package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// readOutputArgs finds the output's flags and the inputs in a command line,
// which need not be a valid one: a usage error must not leave an older report either.
func readOutputArgs(app *cli.App, args []string) (f outputFlags, in inputs) {
	takesValue, commands := map[string]bool{}, app.Commands
	addValueFlags(takesValue, commands)
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		if arg == "--" {
			in.args = append(in.args, rest[1:]...)
			break
		}
		if i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(arg) }); i >= 0 {
			commands = commands[i].Subcommands
			continue
		}
		if !isFlag(arg) {
			in.args = append(in.args, arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if takesValue[name] && !hasValue && len(rest) > 1 {
			rest = rest[1:]
			value = rest[0]
		}
		switch {
		case name == "output":
			f.file = value
		case name == "format":
			f.format = value
		case name == "json":
			f.json = value != "false"
		case name == "project":
			in.project = value
		case name == "root":
			in.roots = append(in.roots, value)
		case !takesValue[name], slices.Contains([]string{"config", "key", "report", "attestation", "with"}, name):
			in.files = append(in.files, value)
		}
	}
	return f, in
}

func addValueFlags(names map[string]bool, commands []*cli.Command) {
	for _, c := range commands {
		for _, flag := range c.Flags {
			if _, isBool := flag.(*cli.BoolFlag); !isBool {
				for _, name := range flag.Names() {
					names[name] = true
				}
			}
		}
		addValueFlags(names, c.Subcommands)
	}
}
