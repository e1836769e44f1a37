package plugin

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// A Role is what an agent does with a file by itself.
type Role uint8

// The roles.
const (
	Manifest Role = iota + 1 // it takes hooks, servers or settings from it
	Prompt                   // it loads it as instructions: a command, an agent or a rule
)

// A Tree is a Folder that can tell where a path leads.
type Tree interface {
	Folder
	// Resolve returns a path without its links, or "" if it leads nowhere in the tree.
	Resolve(name string) string
}

// Roles returns the role of each file that has one, by its resolved path.
// manifests are any that the caller knows of already.
func Roles(t Tree, manifests ...string) map[string]Role {
	layout := catalog.Plugins()
	places := slices.Concat(layout.Descriptors, layout.Markers, layout.Marketplaces, layout.Manifests)
	for _, agent := range catalog.Agents() {
		places = append(places, agent.ProjectSettings()...)
	}
	r := roles{tree: t, of: map[string]Role{}, entered: map[string]bool{}}
	for _, name := range append(Find(t, places...), manifests...) {
		r.addManifest(name)
	}
	for ; len(r.queue) > 0; r.queue = r.queue[1:] {
		top, _ := datafile.Parse(r.queue[0], t.Text(r.queue[0])) // reading it reports the fault
		r.addNamed(top, "")
	}
	for _, name := range Find(t, layout.Prompts...) {
		r.addPrompts(name)
	}
	return r.of
}

type roles struct {
	tree    Tree
	of      map[string]Role
	entered map[string]bool // folders of prompts
	queue   []string        // manifests whose paths are still to be followed
}

func (r *roles) addManifest(name string) {
	if name = r.tree.Resolve(name); name != "" && r.of[name] != Manifest && len(r.tree.Names(name)) == 0 {
		r.of[name] = Manifest
		r.queue = append(r.queue, name)
	}
}

var promptExtensions = []string{".md", ".mdc", ".markdown", ".toml"}

// addPrompts adds a document, or all those below a folder. A link counts by
// its own name, whatever its target is called.
func (r *roles) addPrompts(name string) {
	resolved := r.tree.Resolve(name)
	if resolved == "" {
		return
	}
	children := r.tree.Names(resolved)
	if len(children) == 0 && r.of[resolved] == 0 && slices.Contains(promptExtensions, strings.ToLower(path.Ext(name))) {
		r.of[resolved] = Prompt
	}
	if len(children) > 0 && !r.entered[resolved] {
		r.entered[resolved] = true
		for _, child := range children {
			r.addPrompts(path.Join(resolved, child))
		}
	}
}

// addNamed adds the files and folders that a manifest points to, under any key
// but those that describe the plugin or make up a command.
func (r *roles) addNamed(n datafile.Node, key string) {
	if key == "commands" || key == "agents" { // its members are named by their author
		n.Key = ""
	}
	if n.Key != "" {
		key = n.Key
	}
	if slices.Contains([]string{"args", "env", "cwd", "skills"}, key) {
		return
	}
	for _, child := range n.Children {
		r.addNamed(child, key)
	}
	name := strings.ReplaceAll(n.Text, `\`, "/")
	if strings.HasPrefix(name, "${") { // the plugin's own folder
		_, name, _ = strings.Cut(name, "}")
	}
	name = path.Clean("./" + name)
	switch text := strings.TrimSpace(r.tree.Text(name)); {
	case n.Text == "" || key == "source" && text == "":
	case text == "":
		if strings.Contains(n.Text, "/") && !catalog.IsDescriptiveKey(key) || key == "commands" || key == "agents" {
			r.addPrompts(name)
		}
	case catalog.IsPartKey(key), datafile.Is(name) && path.Ext(name) != ".toml", !slices.Contains(promptExtensions, path.Ext(name)) && strings.HasPrefix(text, `{`):
		r.addManifest(name)
	case key == "contextFileName" && r.of[r.tree.Resolve(name)] == 0:
		r.of[r.tree.Resolve(name)] = Prompt
	default:
		r.addPrompts(name)
	}
}
