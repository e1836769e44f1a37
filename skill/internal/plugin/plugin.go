// Package plugin knows where an agent's plugin declares hooks and MCP servers,
// and which of the plugin's files those may use.
package plugin

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

var (
	// descriptors name a plugin. They may declare hooks and servers, or point
	// to files that do.
	descriptors = []string{
		".claude-plugin/plugin.json",
		".codex-plugin/plugin.json",
		".cursor-plugin/plugin.json",
		".github/plugin/plugin.json",
		"gemini-extension.json",
	}
	// conventional files are loaded without being pointed to.
	conventional = []string{hooksFile, "hooks.json", ".mcp.json", "mcp.json"}
)

// hooksFile makes a plugin even without a descriptor. The other conventional
// files do not, as any project may have them.
const hooksFile = "hooks/hooks.json"

// A Reader returns the text of a file of the plugin, if there is one.
type Reader func(path string) (text string, ok bool)

// A Plugin is what a folder's manifests say.
type Plugin struct {
	Name, Description string
	Manifests         []string // the paths of those that exist
	Active            bool     // the folder is a plugin, and may have hooks or servers
}

// Suggests reports whether a folder with an entry of this name may be a plugin.
func Suggests(name string) bool {
	return name == path.Dir(hooksFile) || slices.ContainsFunc(descriptors, func(d string) bool {
		first, _, _ := strings.Cut(d, "/")
		return first == name
	})
}

// Read reads the manifests of a folder. One that is not valid JSON counts as
// declaring something, since an agent's parser may be looser.
func Read(read Reader) Plugin {
	var p Plugin
	declares := false
	files := slices.Clone(conventional)
	for _, name := range descriptors {
		text, ok := read(name)
		if !ok {
			continue
		}
		p.Manifests = append(p.Manifests, name)
		fields, ok := object(text)
		p.Name = cmp.Or(p.Name, strings.Join(stringsOf(fields["name"]), " "))
		p.Description = cmp.Or(p.Description, strings.Join(stringsOf(fields["description"]), " "))
		for _, key := range []string{"hooks", "mcpServers"} {
			declares = declares || !ok || filled(fields[key])
			for _, file := range stringsOf(fields[key]) {
				files = append(files, path.Clean(strings.TrimPrefix(file, "${CLAUDE_PLUGIN_ROOT}/")))
			}
		}
	}
	described := len(p.Manifests) > 0
	slices.Sort(files)
	for _, name := range slices.Compact(files) {
		if text, ok := read(name); ok && !slices.Contains(descriptors, name) {
			p.Manifests = append(p.Manifests, name)
			declares = declares || declaresAny(text)
		}
	}
	p.Active = declares && (described || slices.Contains(p.Manifests, hooksFile))
	return p
}

// declaresAny reports whether a file of hooks or servers is more than a shell.
func declaresAny(text string) bool {
	fields, ok := object(text)
	for _, value := range fields {
		if filled(value) && value[0] != '"' {
			return true
		}
	}
	return !ok
}

func object(text string) (fields map[string]json.RawMessage, ok bool) {
	err := json.Unmarshal([]byte(text), &fields)
	return fields, err == nil
}

// filled reports whether a value holds a string anywhere.
func filled(value json.RawMessage) bool { return slices.Contains(value, '"') }

// stringsOf returns a string, or the strings among a list's items.
func stringsOf(value json.RawMessage) []string {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	var all []string
	for _, item := range items {
		var s string
		if json.Unmarshal(item, &s) == nil && s != "" {
			all = append(all, s)
		}
	}
	return all
}
