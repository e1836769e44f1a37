package gitrepo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// A setting is one value of git's configuration. Section and key are in lower case.
type setting struct{ section, subsection, key, value string }

// settings are in the order in which they were read.
type settings []setting

// readSettings reads a configuration file and those that it includes, whatever
// their conditions. A missing file is empty. With an error, it returns what came before.
func readSettings(file string, depth int) (all settings, _ error) {
	const maxDepth = 5
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() || depth > maxDepth {
		return nil, nil
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	parsed := config.New()
	err = config.NewDecoder(f).Decode(parsed)
	for _, section := range parsed.Sections {
		name := strings.ToLower(section.Name)
		for _, sub := range append(config.Subsections{{Options: section.Options}}, section.Subsections...) {
			for _, o := range sub.Options {
				all = append(all, setting{name, sub.Name, strings.ToLower(o.Key), o.Value})
				if (name == "include" || name == "includeif") && o.IsKey("path") {
					included, _ := readSettings(includedPath(file, o.Value), depth+1) // git reads only some of them
					all = append(all, included...)
				}
			}
		}
	}
	return all, err
}

func includedPath(from, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, _ := os.UserHomeDir() // without one, the file is not found
		return filepath.Join(home, rest)
	}
	return resolvePath(filepath.Dir(from), name)
}

func resolvePath(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// named returns the settings of a key, in every subsection.
func (s settings) named(section, key string) settings {
	return slices.DeleteFunc(slices.Clone(s), func(e setting) bool { return e.section != section || e.key != key })
}

// expand applies the longest url.<base>.insteadOf that matches an address.
func (s settings) expand(address string) string {
	var best setting
	for _, e := range s.named("url", "insteadof") {
		if strings.HasPrefix(address, e.value) && len(e.value) > len(best.value) {
			best = e
		}
	}
	return best.subsection + strings.TrimPrefix(address, best.value)
}
