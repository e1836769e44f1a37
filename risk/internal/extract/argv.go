package extract

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltest/skilltest/internal/catalog"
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

// An argv is a parsed command line, with the data that flows into each word.
type argv struct {
	parsed     catalog.Command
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

// withoutEmptySuffix drops the empty word that BSD's sed takes after -i, which would pass for the script.
func withoutEmptySuffix(words []shell.Word) []shell.Word {
	for i := 2; i < len(words)-2; i++ {
		if words[i].Text == "" && words[i-1].Text == "-i" {
			return slices.Concat(words[:i], words[i+1:])
		}
	}
	return words
}

func parseArgv(c shell.Command, rows []*table.Row) argv {
	texts := make([]string, len(c.Args))
	for i, w := range c.Args {
		texts[i] = w.Text
	}
	withFlows := func(args []catalog.Arg) []argument {
		all := make([]argument, len(args))
		for i, a := range args {
			all[i] = argument{shell.Word{Text: a.Text, Flow: c.Args[a.Index].Flow}, a.Flag, a.Index}
		}
		return all
	}
	parsed := catalog.ParseCommand(texts, rows)
	return argv{parsed: parsed, words: c.Args, flags: withFlows(parsed.Flags), operands: withFlows(parsed.Operands), input: c.Stdin}
}

// match tests a row's conditions, and returns v less the subcommands that they name.
func (v argv) match(when []table.Condition) (argv, bool) {
	rest, ok := v.parsed.Match(when)
	v.subcommand, v.operands = rest.Subcommand, v.operands[len(v.operands)-len(rest.Operands):]
	return v, ok
}

// code is like pick, for words that are run: options after the first operand are then the code's own.
func (v argv) code(selectors []string) (words []argument) {
	if selectors[0] != "args" || len(v.operands) == 0 {
		return v.pick(selectors)
	}
	for _, w := range v.words[v.operands[0].index:] {
		words = append(words, argument{Word: w})
	}
	return words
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
		return keep(all, func(a argument) (string, bool) {
			return a.Text, a.Text != "(" && a.Text != "!" && (len(v.flags) == 0 || a.index < v.flags[0].index)
		})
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
			if flag == "-F" || flag == "--form" {
				file, _, _ = strings.Cut(file, ";") // as in file=@a.html;type=text/html
				file = strings.Trim(file, `"`)
			}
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
