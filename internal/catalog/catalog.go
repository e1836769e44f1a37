// Package catalog is what skilltest knows of the world, as data: programs,
// package managers, kinds of path and host, agents and languages.
//
// Reading, running, verifying and installing all ask this package, so they
// cannot disagree. Each file in the data folder starts with its format. A file
// is parsed on first use, and one that cannot be parsed panics, since it is
// compiled in. All the data is part of the rules' version.
package catalog

import (
	"bytes"
	"embed"
	"io/fs"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

//go:embed data
var data embed.FS

// Data returns the catalog's files.
func Data() fs.FS { return data }

func read(name string) []byte {
	content, err := data.ReadFile("data/" + name)
	if err != nil {
		panic(err)
	}
	return content
}

// yamlFile returns a function that decodes a data file once.
func yamlFile[T []Agent | []Manager | []Language | *Background | *PluginLayout](name string) func() T {
	return sync.OnceValue(func() (value T) {
		decoder := yaml.NewDecoder(bytes.NewReader(read(name)))
		decoder.KnownFields(true)
		if err := decoder.Decode(&value); err != nil {
			panic("the catalog's " + name + ": " + err.Error())
		}
		return value
	})
}

// readSets parses a file of "set | members" lines.
func readSets(name string) map[string][]string {
	sets := map[string][]string{}
	for _, columns := range table.Lines(string(read(name))) {
		sets[columns[0]] = append(sets[columns[0]], table.Fields(columns[1])...)
	}
	return sets
}

// The names of the sandboxes.
const (
	Worktree = "worktree"
	Docker   = "docker"
	VM       = "vm"
)

// Sandboxes returns their names, the weakest first.
func Sandboxes() []string { return []string{Worktree, Docker, VM} }
