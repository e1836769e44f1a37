package extract

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skilltest/skilltest/internal/catalog/table"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// An argument is an operand, or a flag with its value.
type argument struct {
	shell.Word
	flag  string
	index int // of the last word that it takes
}

// An argv is a command line, parsed as far as programs.txt describes it.
type argv struct {
	words      []shell.Word
	flags      []argument
	operands   []argument
	subcommand string
	input      shell.Word
}

// dashed respells the options of "tar cfz a.tgz", which have no dash and take
// their values in turn, as ordinary flags.
func dashed(words []shell.Word) []shell.Word {
	if len(words) < 2 || strings.TrimFunc(words[1].Text, unicode.IsLetter) != "" {
		return words
	}
	out, rest := words[:1:1], words[2:]
	for _, letter := range words[1].Text {
		out = append(out, shell.Word{Text: "-" + string(letter)})
		if (letter == 'f' || letter == 'C') && len(rest) > 0 {
			out, rest = append(out, rest[0]), rest[1:]
		}
	}
	return append(out, rest...)
}

// parseArgv splits words into flags and operands. A flag takes a value if it
// is among valued.
func parseArgv(words []shell.Word, valued []string) argv {
	v := argv{words: words}
	literal := false
	for i := 1; i < len(words); i++ {
		w := words[i]
		switch {
		case literal || len(w.Text) < 2 || w.Text[0] != '-':
			v.operands = append(v.operands, argument{Word: w, index: i})
			continue
		case w.Text == "--":
			literal = true
			continue
		}
		name, value, attached := strings.Cut(w.Text, "=")
		if w.Text[1] != '-' && !slices.Contains(valued, name) && !slices.Contains(caseless, words[0].Text) {
			v.flags = append(v.flags, argument{flag: name, index: i}) // it may be one long flag
			name, value = v.cluster(w.Text, i, valued)
			attached = value != ""
		}
		if !attached && slices.Contains(valued, name) && i+1 < len(words) {
			i++
			w, value = words[i], words[i].Text
		}
		v.flags = append(v.flags, argument{shell.Word{Text: value, Flow: w.Flow}, name, i})
	}
	return v
}

// cluster records the letters of a word such as -fsSLo, and returns the last,
// or the first that takes a value, with what follows it.
func (v *argv) cluster(word string, index int, valued []string) (flag, rest string) {
	const longest = 12
	for i := 1; ; i++ {
		flag = "-" + word[i:i+1]
		if i == len(word)-1 || i == longest || slices.Contains(valued, flag) {
			return flag, word[i+1:]
		}
		v.flags = append(v.flags, argument{flag: flag, index: index})
	}
}

// satisfy tests a row's conditions, and returns v less the subcommands that
// they name.
func (v argv) satisfy(when []table.Condition) (argv, bool) {
	for _, c := range when {
		holds := c.Holds(func(test string) bool {
			if test[0] == '-' || test[0] == '?' || test[0] == '~' {
				return v.has(test)
			}
			if len(v.operands) == 0 || v.operands[0].Text != test {
				return false
			}
			v.subcommand, v.operands = test, v.operands[1:]
			return true
		})
		if !holds {
			return v, false
		}
	}
	return v, true
}

func (v argv) has(test string) bool {
	if part, ok := strings.CutPrefix(test, "~"); ok {
		return slices.ContainsFunc(v.words[1:], func(w shell.Word) bool { return strings.Contains(w.Text, part) })
	}
	switch test {
	case "?operand":
		return slices.ContainsFunc(v.operands, func(a argument) bool { return !isAssignment(a.Text) })
	case "?open", "?setuid":
		return len(v.operands) > 0 && modeIs(test, v.operands[0].Text, 8)
	}
	flag, value, valued := strings.Cut(test, "=")
	return slices.ContainsFunc(v.flags, func(a argument) bool { return a.flag == flag && (!valued || a.Text == value) })
}

// modeIs reports whether a file mode, symbolic or a number in the given base,
// is "?open" to all for writing or "?setuid".
func modeIs(test, mode string, base int) bool {
	if bits, err := strconv.ParseUint(mode, base, 16); err == nil {
		return test == "?open" && bits&0o002 != 0 || test == "?setuid" && bits&0o4000 != 0
	}
	who, what, _ := strings.Cut(strings.Replace(mode, "=", "+", 1), "+")
	if test == "?open" {
		return strings.ContainsAny(who, "ao") && strings.Contains(what, "w")
	}
	return who != "g" && strings.Contains(what, "s")
}

func isAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && !strings.ContainsAny(name, "/ ")
}

// pick returns the arguments that the selectors choose.
func (v argv) pick(selectors []string) (picked []argument) {
	for _, selector := range selectors {
		if text, ok := v.fallback(selector); !ok {
			picked = append(picked, v.choose(selector)...)
		} else if len(picked) == 0 {
			picked = []argument{{Word: shell.Word{Text: text}}}
		}
	}
	return picked
}

// fallback returns the text of a selector that applies only if those before it
// found nothing.
func (v argv) fallback(selector string) (string, bool) {
	switch selector {
	case "self":
		return path.Base(v.words[0].Text), true
	case "subcommand":
		return v.subcommand, true
	case "input":
		if v.input.Text == "" || strings.Contains(v.input.Text, "\n") {
			return ir.Hole, true
		}
		return v.input.Text, true
	}
	return literalTarget(selector)
}

// literalTarget reads the selectors that both kinds of table have.
func literalTarget(selector string) (string, bool) {
	if selector == "any" {
		return ir.Hole, true
	}
	if text, ok := strings.CutPrefix(selector, "'"); ok {
		return text, true
	}
	return strings.ReplaceAll(selector, "*", ir.Hole), strings.ContainsAny(selector[:1], "./~") || strings.Contains(selector, "://")
}

func (v argv) choose(selector string) []argument {
	all, n := v.operands, len(v.operands)
	switch selector {
	case "args":
		return all
	case "first":
		return all[:min(1, n)]
	case "rest":
		return all[min(1, n):]
	case "last":
		return all[max(n-1, 0):]
	case "sources":
		return all[:max(n-1, 0)]
	case "leading":
		return keep(all, func(a argument) (string, bool) { return a.Text, len(v.flags) == 0 || a.index < v.flags[0].index })
	case "urls":
		return keep(all, func(a argument) (string, bool) { return a.Text, isURL(a.Text) })
	case "links":
		return keep(all, func(a argument) (string, bool) { return a.Text, strings.Contains(a.Text, "://") })
	case "basename":
		return keep(all, func(a argument) (string, bool) { return path.Base(a.Text), isURL(a.Text) })
	case "remote":
		return keep(all, func(a argument) (string, bool) { return a.Text, isRemote(a.Text) })
	case "local":
		return keep(all[:max(n-1, 0)], func(a argument) (string, bool) { return a.Text, !isRemote(a.Text) })
	case "destination":
		return keep(all[max(n-1, 0):], func(a argument) (string, bool) { return a.Text, !isRemote(a.Text) })
	}
	if key, ok := strings.CutSuffix(selector, ":"); ok {
		return keep(all, func(a argument) (string, bool) {
			n := min(len(key), len(a.Text)) // as in of=x and TCP:x
			return a.Text[min(n+1, len(a.Text)):], strings.EqualFold(a.Text[:n], key) && strings.IndexAny(a.Text, "=:") == n
		})
	}
	if flag, ok := strings.CutPrefix(selector, "@"); ok {
		return keep(v.flags, func(a argument) (string, bool) {
			field, file, ok := strings.Cut(a.Text, "@")
			return file, a.flag == flag && ok && (field == "" || strings.HasSuffix(field, "="))
		})
	}
	return keep(v.flags, func(a argument) (string, bool) { return a.Text, a.flag == selector })
}

func keep(args []argument, f func(argument) (string, bool)) (kept []argument) {
	for _, a := range args {
		if text, ok := f(a); ok {
			a.Text = text
			kept = append(kept, a)
		}
	}
	return kept
}

// isURL reports whether a word has a scheme, or starts with a dotted name.
func isURL(word string) bool {
	name, _, _ := strings.Cut(word, "/")
	return strings.Contains(word, "://") || strings.HasPrefix(word, "localhost") ||
		strings.Contains(strings.Trim(name, "."), ".") && !strings.ContainsAny(name, " ={")
}

// isRemote reports whether a word is a URL or "host:path".
func isRemote(word string) bool {
	name, _, ok := strings.Cut(word, ":")
	return ok && !strings.Contains(name, "/")
}
