package steps

import "github.com/skilltest/skilltest/internal/host/lazy"

// A Stop is the point at which a script gave up before doing its work.
type Stop string

// The early stops. The empty Stop is any later end.
const (
	AtArguments Stop = "arguments"
	AtImports   Stop = "imports"
)

var (
	importFailure = lazy.Regexp(`(?m)^(?:ModuleNotFoundError|ImportError)\b|No module named|Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|` +
		`does not provide an export named|(?i:(?:error|missing|requir|not (?:installed|found))(?:.*\n){0,2}.*\b(?:pip3?|npm) install)`)
	argumentFailure = lazy.Regexp(`(?im)^\W*(?:error: )?(?:usage\b|用法|使用方法|uso:)|: error: (?:argument|unrecognized|the following|one of)|` +
		`\b(?:missing|unknown|unrecognized|unexpected|invalid) (?:required )?(?:argument|option|command|subcommand|flag|parameter)|` +
		`(?:^|\s)--[\w-]+ (?:\S+ )?(?:is |are )?required|\$?\b[1-9]: (?:unbound variable|parameter|usage)|sys\.argv\[.*\n(?:.*\n)?IndexError`)
	helpFlag   = lazy.Regexp(`\s(?:--help|-h)(?:\s|$)`)
	usageFirst = lazy.Regexp(`(?i)^\s*usage:`)
)

// AsksForHelp reports whether the step is meant to print a usage text.
func (s Step) AsksForHelp() bool { return helpFlag().MatchString(s.Command) }

// StoppedAt tells from a step's output whether it ended early. The skill wrote
// that output, so the answer explains a result and must never excuse one.
func StoppedAt(stdout, stderr string, exitCode int) Stop {
	output := stdout + "\n" + stderr
	switch {
	case exitCode == 0 && usageFirst().MatchString(output):
		return AtArguments
	case exitCode == 0:
		return ""
	case importFailure().MatchString(output):
		return AtImports
	case argumentFailure().MatchString(output):
		return AtArguments
	}
	return ""
}
