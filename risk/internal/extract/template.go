package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
)

// commandStarts are what a blank follows if it is a command and not an argument.
var commandStarts = []string{"\n", ";", "|", "&", "eval", "eval(", "exec(", "-c"}

// markTemplate marks a write whose unknown parts only fill blanks in the skill's
// own commands, as a version number does in a generated script.
func markTemplate(write *act.Act, text string) {
	before, rest, found := strings.Cut(text, ir.Hole)
	if !found {
		return
	}
	for ; found; before, rest, found = strings.Cut(rest, ir.Hole) {
		before = strings.TrimRight(before, " \t\"'")
		if before == "" || slices.ContainsFunc(commandStarts, func(start string) bool { return strings.HasSuffix(before, start) }) {
			return
		}
	}
	write.Mark(label.Template)
}
