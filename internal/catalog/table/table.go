// Package table reads the plain tables that say what programs, library calls
// and words do. The format is columns between bars, which costs next to
// nothing to load.
package table

import "strings"

// Lines returns the trimmed columns of each line that is not blank or a
// comment. Columns are separated by a bar that follows a space.
func Lines(text string) [][]string {
	var lines [][]string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		columns := strings.Split(line, " |")
		for i, c := range columns {
			columns[i] = strings.TrimSpace(c)
		}
		lines = append(lines, columns)
	}
	return lines
}

// A Row says what follows when one of its names is used under its conditions.
type Row struct {
	When    []Condition
	Effects []Effect
}

// A Condition is written "a,b" and holds if either does, or "!a,b" if neither.
type Condition struct {
	Not bool
	Any []string
}

// ParseCondition reads one condition.
func ParseCondition(text string) Condition {
	alternatives, not := strings.CutPrefix(text, "!")
	return Condition{not, strings.Split(alternatives, ",")}
}

// Holds evaluates the condition, given a test of one alternative.
func (c Condition) Holds(test func(string) bool) bool {
	for _, alternative := range c.Any {
		if test(alternative) {
			return !c.Not
		}
	}
	return c.Not
}

// An Effect is written "verb=selector,selector+label+label". The verb is
// usually a capability, and the first selector that finds anything gives the
// targets.
type Effect struct {
	Verb      string
	Selectors []string
	Labels    []string
}

// Parse reads lines of "names | conditions | effects" and returns the rows of
// each name, in order.
func Parse(text string) map[string][]*Row {
	rows := make(map[string][]*Row)
	for _, columns := range Lines(text) {
		row := &Row{}
		for field := range strings.FieldsSeq(columns[1]) {
			row.When = append(row.When, ParseCondition(field))
		}
		for field := range strings.FieldsSeq(columns[2]) {
			parts := strings.Split(field, "+")
			verb, selectors, ok := strings.Cut(parts[0], "=")
			if !ok {
				selectors = "self"
			}
			row.Effects = append(row.Effects, Effect{verb, strings.Split(selectors, ","), parts[1:]})
		}
		for name := range strings.FieldsSeq(columns[0]) {
			rows[name] = append(rows[name], row)
		}
	}
	return rows
}
