package extract

import (
	"cmp"
	"path"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/datafile"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// maxConfig bounds the bytes of a file that is taken for configuration. What
// a larger one holds is unknown, like the content of any file of the user's.
const maxConfig = 64 << 10

// ownFiles gives a program the skill's configuration files and modules.
type ownFiles struct {
	*scope
	lang parse.Lang
}

// Data implements [ir.Files].
func (o ownFiles) Data(raw string) (datafile.Node, bool) { return o.config(shell.Place{}, raw) }

// Module implements [ir.Files].
func (o ownFiles) Module(name string) (datafile.Node, bool) {
	if o.lang != parse.Python && path.Ext(name) == ".json" {
		return o.Data(ir.ScriptDir + "/" + strings.TrimPrefix(name, ir.ScriptDir))
	}
	module := o.moduleScript(o.lang, name)
	if module.Path == "" || o.document {
		return datafile.Node{}, false
	}
	constants, done := o.constants[module.Path]
	if !done && o.chargeReread(module) {
		o.constants[module.Path] = constants // a cycle of imports finds nothing
		inner := o.reader.scope(module.Path, 1, module.Text)
		inner.depth = o.depth + 1
		constants = inner.readProgram(module.Lang, module.Text).Constants()
		anchor(&constants, behavior.SkillDir+"/"+path.Dir(module.Path))
		o.constants[module.Path] = constants
	}
	return constants, o.descend(&o.budget.rereads, wordCost*size(constants), limitRereads)
}

// anchor respells the paths that start from a module's own folder.
func anchor(n *datafile.Node, folder string) {
	if rest, ok := strings.CutPrefix(n.Text, ir.ScriptDir); ok {
		n.Text = folder + rest
	}
	for i := range n.Children {
		anchor(&n.Children[i], folder)
	}
}

func size(n datafile.Node) int {
	total := 1
	for _, child := range n.Children {
		total += size(child)
	}
	return total
}

// ownConfig returns the name and text of the small file of the skill that a path means.
func (s *scope) ownConfig(at shell.Place, raw string) (name, text string, ok bool) {
	if raw == "" {
		return "", "", false
	}
	target, _ := s.path(at, raw)
	if strings.HasPrefix(target, "~") || strings.HasPrefix(target, "/") {
		return "", "", false
	}
	name, _ = s.ownFile(target)
	file, _ := s.skill.File(name)
	if name == "" || len(file.Data) > maxConfig {
		return "", "", false
	}
	text, ok = file.Text()
	return name, text, ok
}

// config reads a configuration file of the skill. A file of one word is a scalar.
func (s *scope) config(at shell.Place, raw string) (datafile.Node, bool) {
	name, text, ok := s.ownConfig(at, raw)
	if !ok {
		return datafile.Node{}, false
	}
	tree, done := s.configs[name]
	if !done {
		switch word := strings.TrimSpace(text); {
		case datafile.Is(name):
			tree, _ = datafile.Parse(name, text)
		case isAssignments(name):
			tree = datafile.INI(text)
		case !strings.ContainsAny(word, " \n"):
			tree.Text = word
		}
		s.configs[name] = tree
	}
	n := size(tree)
	return tree, (tree.Text != "" || n > 1) && s.descend(&s.budget.rereads, n, limitRereads)
}

// isAssignments reports whether a file's name is that of a list of key=value lines.
func isAssignments(name string) bool {
	switch path.Ext(name) {
	case ".env", ".ini", ".cfg", ".conf", ".properties":
		return true
	}
	return behavior.IsEnvFile(name)
}

// fieldPath matches a filter of jq or yq that selects one field, with any default.
var fieldPath = lazy.Regexp(`^((?:\.[\w-]+)+)(?: // .*)?$`)

// secondField matches the options with which cut prints the value of key=value.
var secondField = lazy.Regexp(`^-d ?= -f ?2-?$`)

// configValue returns the text that a command prints from a configuration file of the skill, or "".
func (s *scope) configValue(c shell.Command, name string) string {
	file := func() datafile.Node {
		tree, _ := s.config(c.Place, c.Args[len(c.Args)-1].Text)
		return tree
	}
	switch key := pickedKey(c); {
	case name == "get-content":
		for _, arg := range c.Args[1:] {
			if file, text, ok := s.ownConfig(c.Place, arg.Text); ok && path.Ext(file) == ".json" && s.descend(&s.budget.rereads, len(text), limitRereads) {
				return strings.TrimSpace(text)
			}
		}
	case name == "cat" && len(c.Args) == 2:
		return file().Text
	case (name == "jq" || name == "yq") && len(c.Args) > 2:
		if m := fieldPath().FindStringSubmatch(c.Args[len(c.Args)-2].Text); m != nil {
			tree := file()
			for key := range strings.SplitSeq(m[1][1:], ".") {
				tree = tree.Get(key)
			}
			return tree.Text
		}
	case key != "":
		value := file().Get(key).Text
		if value != "" && strings.HasSuffix(name, "grep") {
			return key + "=" + value
		}
		return value
	case name == "cut" && secondField().MatchString(spellWords(c.Args[1:])) && !strings.Contains(c.Stdin.Text, "\n"):
		_, value, _ := strings.Cut(c.Stdin.Text, "=")
		return value
	}
	return ""
}

// withOwnVariable replaces the variable that starts a URL by the URL that one of
// the skill's scripts gives it, or by its value in the skill's own .env.
func (s *scope) withOwnVariable(url string) string {
	variable, rest, ok := strings.Cut(url, "}")
	if variable, isVariable := strings.CutPrefix(variable, "${"); ok && isVariable {
		tree, _ := s.config(shell.Place{}, ".env")
		value := tree.Get(variable).Text
		if s.scripts[s.file].Lang != parse.Shell && !s.document { // scripts in one language reuse short names
			value = cmp.Or(s.urls[variable], value)
		}
		if value != "" {
			return value + rest
		}
	}
	return url
}
