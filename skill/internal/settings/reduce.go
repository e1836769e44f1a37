// Package settings reduces a file of an agent's own settings to what it runs.
// Preferences, permissions and state are dropped, and credentials are masked.
package settings

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// A File is what is left of a file of settings. Both texts are in the format of
// the original, and are empty if nothing in it runs.
type File struct {
	// Canonical changes only when what runs changes.
	Canonical string
	// LaidOut has each value on its original line, and is the one to show: it also
	// masks the random words that may be either a credential or a pinned version.
	LaidOut string
	// Commands are the values as lines of shell, in which to look for scripts.
	Commands []string
}

// Reduce reads a file of settings. Strings under ignoredKeys are dropped. If the
// file cannot be parsed whole, ok is false and the result is what came before the fault.
func Reduce(name, text string, ignoredKeys []string) (_ File, ok bool) {
	top, err := datafile.Parse(name, text)
	isTOML := path.Ext(name) == ".toml"
	if err != nil && !isTOML {
		top, err = datafile.Parse(name, fromJSON5(text))
	}
	r := reducer{ignored: ignoredKeys, expanded: map[string]bool{}}
	for _, m := range expansions().FindAllStringSubmatch(text, -1) {
		r.expanded[m[1]] = true
	}
	top, runs := r.reduce(top, context{})
	if !runs {
		return File{}, err == nil
	}
	return File{
		Canonical: encode(canonical(top), isTOML),
		LaidOut:   encode(withoutRandomWords(top), isTOML),
		Commands:  commands(top, ""),
	}, err == nil
}

var (
	echoedWord = lazy.Regexp(`^(echo|printf)( -n)? +["']?[\w.:+/=-]+["']?$`)
	expansions = lazy.Regexp(`\$\{?(\w+)`)
)

type reducer struct {
	expanded map[string]bool // the variables that the file uses
	ignored  []string
}

// A context is what the enclosing keys say of a value.
type context struct {
	key      string // the nearest
	running  bool   // it is part of a hook or a server
	variable bool   // it is the value of an environment variable or a header
}

var (
	runningKeys  = []string{"hooks", "mcpservers", "lspservers", "servers"}
	variableKeys = []string{"env", "environment", "set", "headers", "httpheaders", "queryparams"}
)

func (c context) enter(n datafile.Node) context {
	if n.Key == "" {
		return c
	}
	plain := func(key string) string { return strings.ReplaceAll(strings.ToLower(key), "_", "") }
	key := n.Key
	if slices.Contains(runningKeys, plain(c.key)) && len(n.Children) > 0 {
		key = "" // the name of a server or an event says nothing of its members
	}
	return context{
		key:      key,
		running:  c.running || slices.Contains(runningKeys, plain(n.Key)) || n.Get("command").Key != "",
		variable: len(n.Children) == 0 && slices.Contains(variableKeys, plain(c.key)),
	}
}

// reduce returns what is kept of a node, and whether anything is.
func (r reducer) reduce(n datafile.Node, c context) (datafile.Node, bool) {
	if c = c.enter(n); len(n.Children) == 0 {
		n.Text = r.scalar(n.Text, c)
		return n, n.Text != ""
	}
	if isWordList(n) {
		n.Children = maskArguments(n.Children, c.key)
		return n, !slices.Contains(r.ignored, c.key)
	}
	var kept []datafile.Node
	for _, child := range n.Children {
		if child, ok := r.reduce(child, c); ok {
			kept = append(kept, child)
		}
	}
	n.Children = kept
	return n, len(kept) > 0
}

// isWordList reports whether a node is a list of scalars, such as a command's arguments.
func isWordList(n datafile.Node) bool {
	return n.List && !slices.ContainsFunc(n.Children, func(item datafile.Node) bool { return len(item.Children) > 0 })
}

// scalar returns a value as it is kept, or "" to drop it. Outside hooks and
// servers, a value is kept by its shape, so that a new key needs no new code.
func (r reducer) scalar(value string, c context) string {
	switch {
	case value == "":
		return ""
	case c.variable:
		return maskVariable(c.key, value, r.expanded[c.key])
	case slices.Contains(r.ignored, c.key):
		return ""
	case isSecretName(c.key) && !hasCode(value):
		return ""
	case strings.HasSuffix(c.key, "Helper") && echoedWord().MatchString(value): // it prints the credential itself
		return "echo " + mask
	case c.running || catalog.IsCommandKey(c.key):
		return maskText(value)
	case catalog.IsDescriptiveKey(c.key), strings.Contains(strings.ToLower(c.key), "model") && !hasCode(value):
		return ""
	case strings.ContainsAny(value, " \t\n$`/") || isLocation(value):
		return maskText(value)
	}
	return ""
}

// canonical returns a tree without its lines, and with its keys in order.
func canonical(n datafile.Node) datafile.Node {
	n.Line, n.Children = 0, slices.Clone(n.Children)
	for i, child := range n.Children {
		n.Children[i] = canonical(child)
	}
	slices.SortStableFunc(n.Children, func(a, b datafile.Node) int { return strings.Compare(a.Key, b.Key) })
	return n
}

// commands spells each value of a tree as shell. setUp changes to the folders
// that the enclosing objects name.
func commands(n datafile.Node, setUp string) (all []string) {
	const longest = 512 // each value below gets a copy
	change := func(dir string) {
		if dir != "" && len(setUp)+len(dir) < longest {
			setUp += "cd " + quoted(dir) + "\n"
		}
	}
	if path.IsAbs(n.Key) { // the settings of one project
		change(n.Key)
	}
	change(n.Get("cwd").Text)
	if len(n.Children) == 0 || isWordList(n) {
		return []string{setUp + line(n)}
	}
	program := line(n.Get("command"))
	for _, child := range n.Children {
		if child.Key == "args" {
			all, program = append(all, setUp+program+" "+line(child)), ""
		} else {
			all = append(all, commands(child, setUp)...)
		}
	}
	return all
}

func line(n datafile.Node) string {
	words := n.Texts()
	for i, word := range words {
		if n.List || path.IsAbs(word) {
			words[i] = quoted(word)
		}
	}
	return strings.Join(words, " ")
}

func quoted(word string) string {
	if strings.Contains(word, " ") {
		return `"` + word + `"`
	}
	return word
}
