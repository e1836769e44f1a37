package steps

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse"
)

// A parameter is one thing that a script must be given.
type parameter struct {
	flag    string // "" for a positional one
	name    string // what its value stands for; "" for a flag that takes none
	literal string // its value, if the script says what that must be
	help    string
	format  string // of a file, if neither its name nor its help says
}

// A signature is one way to call a script.
type signature []parameter

const (
	maxSignatures = 4 // for one script: each is a step
	maxParameters = 16
	maxSource     = 512 << 10 // of a script, in bytes that are searched
)

// signatures returns the ways to call s: one for each of its first
// subcommands. There is always one, which is empty if s seems to need nothing.
func signatures(s parse.Script, a *analysis) []signature {
	var found []signature
	if a.cli != nil {
		found = a.cli.signatures()
	} else if a.readsArgs {
		if found = usageSignatures(s, a); len(found) == 0 {
			found = []signature{a.positionalSignature()}
		}
	}
	if len(found) == 0 {
		return []signature{nil}
	}
	found = found[:min(len(found), maxSignatures)]
	for i, sig := range found {
		found[i] = slices.Clone(sig[:min(len(sig), maxParameters)])
		for j := range found[i] {
			found[i][j].format = a.fileFormat
		}
	}
	return found
}

// arguments returns shell words for sig, each after a space. Paths start with root.
func (f *filler) arguments(sig signature, root string) string {
	var text strings.Builder
	for _, p := range sig {
		if p.flag != "" {
			text.WriteString(" " + quote(p.flag))
		}
		if p.literal != "" {
			text.WriteString(" " + quote(p.literal))
		} else if p.name != "" {
			value := f.value(p.placeholder(), root, "", "") // nothing in it is special, but for root
			if strings.Contains(value, "$") {
				value = `"` + value + `"`
			}
			text.WriteString(" " + value)
		}
	}
	return text.String()
}

// placeholder names p as a document would, with what its help adds.
func (p parameter) placeholder() string {
	words, help := wordsOf(p.name), wordsOf(p.help)
	meaning, literal := meaningOf(words)
	vague := meaning == aLiteral && literal == anyValue && !slices.Contains(words, "name")
	if meaning != aFile && !vague || extension(p.name, words) != "" {
		return p.name
	}
	isFormat := func(word string) bool { return slices.Contains(typeWords, word) }
	has := func(some ...string) bool {
		return slices.ContainsFunc(help, func(w string) bool { return slices.Contains(some, w) })
	}
	all := slices.Concat(words, help)
	format := slices.IndexFunc(all, isFormat)
	switch {
	case has("directory", "folder", "dir") && !has("file") && !slices.Contains(words, "file"):
		return p.name + " dir"
	case format >= 0 && (!vague || has("file", "path")):
		return p.name + " " + all[format]
	case !vague && p.format != "" && !isOutput(words):
		return p.name + " " + p.format
	case vague && has("file", "path"):
		return p.name + " " + cmp.Or(p.format, "file")
	case vague && has("url"):
		return p.name + " url"
	}
	return p.name
}

// lacking returns what must be added to a documented call of a script with these arguments.
func (c *scriptIndex) lacking(name string, given []string) signature {
	all, cli := c.signatures(name), c.analysis(name).cli
	if len(given) == 0 {
		return all[0]
	}
	// Only options can be told to be missing, and only if no subcommand chooses among them.
	if cli == nil || len(cli.children) > 0 || cli.alternatives ||
		slices.ContainsFunc(given, func(w string) bool { return len(w) == 2 && w[0] == '-' || w == "--help" || strings.HasPrefix(w, "$") }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all[0]), func(p parameter) bool {
		return p.flag == "" || slices.ContainsFunc(given, func(w string) bool { return strings.HasPrefix(w, p.flag) })
	})
}

// positionalSignature returns the arguments that the script takes by index.
func (a *analysis) positionalSignature() signature {
	sig := slices.Clone(a.positional)
	for i := range sig {
		sig[i].name = cmp.Or(sig[i].name, "input")
		if isCommandWord(sig[i].name) && len(a.subcommands) > 0 {
			sig[i].literal = a.subcommands[0]
		}
	}
	return sig
}

// named is the parameter for a word of a usage line, such as report.csv.
func named(word string) parameter {
	if _, known := sampleData(path.Ext(word)); known && !slices.Contains(typeWords, path.Ext(word)[1:]) {
		word = "file-" + word
	}
	return parameter{name: word}
}
