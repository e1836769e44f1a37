// Package table reads the plain tables that say what programs, library calls
// and words do. The format is columns between bars, which costs next to
// nothing to load.
package table

import (
	"strings"

	"github.com/skilltest/skilltest/behavior/label"
)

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

// Fields splits a column at spaces, other than those between double quotes.
func Fields(column string) (fields []string) {
	for i, part := range strings.Split(column, `"`) {
		if i%2 == 1 {
			fields = append(fields, part)
		} else {
			fields = append(fields, strings.Fields(part)...)
		}
	}
	return fields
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

// ParseConditions reads a column of conditions.
func ParseConditions(column string) (all []Condition) {
	for field := range strings.FieldsSeq(column) {
		all = append(all, ParseCondition(field))
	}
	return all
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
// targets. A verb that runs code names its language, as in "interprets:python".
type Effect struct {
	Verb      string
	Language  string
	Selectors []string
	Labels    []label.Label
}

func parseEffect(text string) Effect {
	parts := strings.Split(text, "+")
	verb, selectors, ok := strings.Cut(parts[0], "=")
	if !ok {
		selectors = "self"
	}
	e := Effect{Selectors: strings.Split(selectors, ",")}
	e.Verb, e.Language, _ = strings.Cut(verb, ":")
	for _, name := range parts[1:] {
		e.Labels = append(e.Labels, label.MustParse(name))
	}
	return e
}

// Parse reads lines of "names | conditions | effects" and returns the rows of
// each name, in order. Tables are compiled in, so it panics at an unknown label.
func Parse(text string) map[string][]*Row {
	rows := make(map[string][]*Row)
	for _, columns := range Lines(text) {
		row := &Row{When: ParseConditions(columns[1])}
		for field := range strings.FieldsSeq(columns[2]) {
			row.Effects = append(row.Effects, parseEffect(field))
		}
		for name := range strings.FieldsSeq(columns[0]) {
			rows[name] = append(rows[name], row)
		}
	}
	return rows
}
