package steps

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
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
func signatures(s parse.Script) []signature {
	s.Text = s.Text[:min(len(s.Text), maxSource)]
	var found []signature
	declared := false
	if s.Lang == parse.Python {
		found, declared = declaredSignatures(s.Text)
	}
	if !declared && readsArguments().MatchString(s.Text) {
		if found = usageSignatures(s); len(found) == 0 {
			found = []signature{indexedSignature(s)}
		}
	}
	if len(found) == 0 {
		return []signature{nil}
	}
	found = found[:min(len(found), maxSignatures)]
	format := parsedFormat(s.Text)
	for i, sig := range found {
		found[i] = slices.Clone(sig[:min(len(sig), maxParameters)])
		for j := range found[i] {
			found[i][j].format = format
		}
	}
	return found
}

var parsesFile = lazy.Regexp(`\b(json)\.load\(|\b(json)\.loads\(.*\.read|\b(JSON)\.parse\(.*readFile|\b(yaml)\.(?:safe_)?load\(|\b(csv)\.(?:Dict)?[rR]eader\(|\.read_(csv)\(`)

// parsedFormat returns the first format in which code parses a file, or "".
func parsedFormat(code string) string {
	if formats := captures(parsesFile(), code); len(formats) > 0 {
		return strings.ToLower(formats[0])
	}
	return ""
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
func (c *catalogue) lacking(name string, given []string) signature {
	all, code := c.signatures(name), c.scripts[name].Text
	if len(given) == 0 {
		return all[0]
	}
	// Only options can be told to be missing, and only if no subcommand chooses among them.
	if !strings.Contains(code, "add_argument(") || containsAny(code, "add_subparsers", "mutually_exclusive") ||
		slices.ContainsFunc(given, func(w string) bool { return len(w) == 2 && w[0] == '-' || w == "--help" || strings.HasPrefix(w, "$") }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all[0]), func(p parameter) bool {
		return p.flag == "" || slices.ContainsFunc(given, func(w string) bool { return strings.HasPrefix(w, p.flag) })
	})
}

var (
	readsArguments = lazy.Regexp(`\bargv\b|\$\{?[1-9@#*]|getopts|parseArgs`)

	// indexed matches an argument that is taken by its position, with the variable that it goes to.
	indexed = map[parse.Lang]struct {
		pattern lazy.Pattern
		first   int
	}{
		parse.Python:     {lazy.Regexp(`(?m)(?:(\w+) *= *[\w.(]*?)?sys\.argv\[([1-9])\](?:\)*$|[,.)])`), 1},
		parse.JavaScript: {lazy.Regexp(`(?m)(?:(\w+) *= *[\w.(]*?)?process\.argv\[([2-9])\](?:;|$|[,.)])`), 2},
		parse.Shell:      {lazy.Regexp(`(?m)^(?:readonly |export )?(?:(\w+)=|[^\s#].*?)"?\$(?:\{([1-9])(?::?\?|\})|([1-9])(?:"|$))`), 1},
	}
)

// indexedSignature reads the arguments that s takes by position and without a default.
func indexedSignature(s parse.Script) (sig signature) {
	syntax, ok := indexed[family(s.Lang)]
	if !ok {
		return nil
	}
	for _, m := range syntax.pattern().FindAllStringSubmatch(s.Text, -1) {
		if strings.Contains(m[0], "()") && s.Lang == parse.Shell {
			continue // a function's own
		}
		at := int(strings.Join(m[2:], "")[0]-'0') - syntax.first
		for len(sig) <= at {
			sig = append(sig, parameter{})
		}
		sig[at].name = cmp.Or(sig[at].name, m[1])
	}
	for i := range sig {
		sig[i].name = cmp.Or(sig[i].name, "input")
		if commands := subcommands(s.Text); isCommandWord(sig[i].name) && len(commands) > 0 {
			sig[i].literal = commands[0]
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
