package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

// A Command is a command line, parsed as far as its program's rows describe it.
type Command struct {
	Words           []string
	Flags, Operands []Arg
	Subcommand      string // the last operand that a row's conditions named
}

// An Arg is an operand, or a flag with its value.
type Arg struct {
	Flag  string // "" for an operand
	Text  string
	Index int // in Words, of the last word that it takes
}

// ParseCommand splits a command line into flags and operands. A flag has a
// value if one of the rows says that it takes one.
func ParseCommand(words []string, rows []*table.Row) Command {
	var valued []string
	for _, row := range rows {
		for _, e := range row.Effects {
			if e.Verb == "takes" {
				valued = append(valued, e.Selectors...)
			}
		}
	}
	c := Command{Words: words}
	literal := false
	for i := 1; i < len(words); i++ {
		word := words[i]
		switch {
		case literal || len(word) < 2 || word[0] != '-':
			c.Operands = append(c.Operands, Arg{Text: word, Index: i})
			continue
		case word == "--":
			literal = true
			continue
		}
		name, value, attached := strings.Cut(word, "=")
		if word[1] != '-' && !slices.Contains(valued, name) && !CaselessOptions.Has(words[0]) {
			c.Flags = append(c.Flags, Arg{Flag: name, Index: i}) // it may be one long flag
			name, value = c.splitCluster(word, i, valued)
			attached = value != ""
		}
		if !attached && slices.Contains(valued, name+":2") && i+2 < len(words) {
			i += 2
			value = words[i]
		} else if !attached && slices.Contains(valued, name) && i+1 < len(words) {
			i++
			value = words[i]
		}
		c.Flags = append(c.Flags, Arg{name, value, i})
	}
	return c
}

// splitCluster records the letters of a word such as -fsSLo, and returns the
// last, or the first that takes a value, with what follows it.
func (c *Command) splitCluster(word string, index int, valued []string) (flag, rest string) {
	const longest = 12
	for i := 1; ; i++ {
		flag = "-" + word[i:i+1]
		if i == len(word)-1 || i == longest || slices.Contains(valued, flag) {
			return flag, word[i+1:]
		}
		c.Flags = append(c.Flags, Arg{Flag: flag, Index: index})
	}
}

// FirstOperand returns a command line's subcommand or script, or "" if it has only flags.
func FirstOperand(words []string) string {
	if len(words) == 0 {
		return ""
	}
	if operands := ParseCommand(words, Program(words[0])).Operands; len(operands) > 0 {
		return operands[0].Text
	}
	return ""
}

// Match tests a row's conditions, and returns the command less the subcommands
// that they name.
func (c Command) Match(when []table.Condition) (Command, bool) {
	for _, condition := range when {
		holds := condition.Holds(func(test string) bool {
			if test[0] == '-' || test[0] == '?' || test[0] == '~' {
				return c.has(test)
			}
			if len(c.Operands) == 0 || c.Operands[0].Text != test {
				return false
			}
			c.Subcommand, c.Operands = test, c.Operands[1:]
			return true
		})
		if !holds {
			return c, false
		}
	}
	return c, true
}

func (c Command) has(test string) bool {
	if part, ok := strings.CutPrefix(test, "~"); ok {
		return slices.ContainsFunc(c.Words[1:], func(word string) bool { return strings.Contains(word, part) })
	}
	switch test {
	case "?operand":
		return slices.ContainsFunc(c.Operands, func(a Arg) bool { return !IsAssignment(a.Text) })
	case "?value": // a word that cannot be told may be split into both
		return len(c.Operands) > 1 || len(c.Operands) == 1 && strings.ContainsAny(c.Operands[0].Text, "$\x00{")
	case "?saves":
		return slices.ContainsFunc(c.Flags, savesOutput)
	case "?open", "?setuid":
		return len(c.Operands) > 0 && ModeIs(test, c.Operands[0].Text, 8)
	}
	flag, value, valued := strings.Cut(test, "=")
	return slices.ContainsFunc(c.Flags, func(a Arg) bool { return a.Flag == flag && (!valued || a.Text == value) })
}

// savesOutput reports whether one of curl's flags keeps the answer in a file.
func savesOutput(a Arg) bool {
	return a.Flag == "-O" || (a.Flag == "-o" || a.Flag == "--output") && a.Text != "/dev/null" && a.Text != "-"
}

// ModeIs reports whether a file mode, symbolic or a number in the given base,
// is "?open" to all for writing or "?setuid".
func ModeIs(test, mode string, base int) bool {
	if bits, err := strconv.ParseUint(mode, base, 16); err == nil {
		return test == "?open" && bits&0o002 != 0 || test == "?setuid" && bits&0o4000 != 0
	}
	who, what, _ := strings.Cut(strings.Replace(mode, "=", "+", 1), "+")
	if test == "?open" {
		return strings.ContainsAny(who, "ao") && strings.Contains(what, "w")
	}
	return who != "g" && strings.Contains(what, "s")
}

// IsAssignment reports whether a word sets a variable, as in NAME=value.
func IsAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && !strings.ContainsAny(name, "/ ")
}
