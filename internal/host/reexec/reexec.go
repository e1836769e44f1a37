// Package reexec lets the one skilltest binary play other parts than the
// command line: the set-up of a sandbox, the guest, the launcher of a step.
package reexec

import (
	"fmt"
	"os"
	"strings"
)

const prefix = "__stage:"

// exitFailure is the exit code of a stage that returned an error.
const exitFailure = 125

var stages = map[string]func(args []string) error{}

// Register registers run as the named stage, and returns the first argument
// that selects it. Call it during package initialisation.
func Register(name string, run func(args []string) error) (arg string) {
	stages[name] = run
	return prefix + name
}

// Run runs the stage that the command line selects, and returns its exit code.
// It reports false if the command line selects none.
func Run(args []string) (code int, ok bool) {
	if len(args) < 2 {
		return 0, false
	}
	name, ok := strings.CutPrefix(args[1], prefix)
	run := stages[name]
	if !ok || run == nil {
		return 0, false
	}
	if err := run(args[2:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		return exitFailure, true
	}
	return 0, true
}
