// Package plugin recognises a plugin, and finds the files of a folder that an
// agent loads unasked. The places are those of the catalog's plugins.yaml.
package plugin

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// A Folder is what may be a plugin. Its methods follow links that stay within it.
type Folder interface {
	// Names returns the names in a folder, and none for a file.
	Names(dir string) []string
	// Text returns the content of a file, or "".
	Text(name string) string
}

// Find returns the paths that match any of the patterns. Case is ignored, as
// it is by the file systems of macOS and Windows.
func Find(f Folder, patterns ...string) (found []string) {
	for _, pattern := range patterns {
		paths := []string{"."}
		for element := range strings.SplitSeq(strings.ToLower(pattern), "/") {
			var next []string
			for _, dir := range paths {
				for _, name := range f.Names(dir) {
					if matched, _ := path.Match(element, strings.ToLower(name)); matched {
						next = append(next, path.Join(dir, name))
					}
				}
			}
			paths = next
		}
		found = append(found, paths...)
	}
	return found
}

// A Plugin is what a folder's descriptors say of it.
type Plugin struct{ Name, Description string }

// Describe reports whether the folder declares itself a plugin.
func Describe(f Folder) (p Plugin, ok bool) {
	descriptors := Find(f, catalog.Plugins().Descriptors...)
	for _, name := range descriptors {
		top, _ := datafile.Parse(name, f.Text(name)) // reading it reports the fault
		p.Name = cmp.Or(p.Name, top.Get("name").Text)
		p.Description = cmp.Or(p.Description, top.Get("description").Text)
	}
	return p, len(descriptors) > 0 || len(Find(f, catalog.Plugins().Markers...)) > 0
}

// IsHinted reports whether the folder has commands, agents or servers where a
// plugin would. A project may have those too.
func IsHinted(f Folder) bool {
	return slices.ContainsFunc(Find(f, catalog.Plugins().Hints...), func(name string) bool {
		return !strings.EqualFold(path.Base(name), "README.md")
	})
}
