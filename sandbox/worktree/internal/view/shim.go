//go:build linux

package view

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// resolveShim returns the program that a version manager's shim stands for, or
// "" if it defers to the next one on the search path. Only the user's global
// choice counts: the working directory may be an untrusted skill.
func resolveShim(shim string, lang language, getenv func(string) string) string {
	root := filepath.Dir(filepath.Dir(shim))

	// pyenv and nodenv.
	if versions := filepath.Join(root, "versions"); exists(versions) {
		global, _ := os.ReadFile(filepath.Join(root, "version"))
		return installed(versions, cmp.Or(getenv(lang.versionVar), string(global)), lang)
	}

	// asdf and mise.
	home := getenv("HOME")
	config := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	for _, tool := range lang.tools {
		versions := filepath.Join(root, "installs", tool)
		if !exists(versions) {
			continue
		}
		suffix := strings.ToUpper(tool) + "_VERSION"
		return installed(versions, cmp.Or(
			getenv("ASDF_"+suffix),
			getenv("MISE_"+suffix),
			setting(filepath.Join(home, ".tool-versions"), lang.tools...),
			setting(filepath.Join(config, "mise", "config.toml"), lang.tools...),
		), lang)
	}
	return ""
}

// installed returns the program of the first version in a list. A version such
// as 3.12 stands for the latest 3.12.x.
func installed(versions, list string, lang language) string {
	chosen := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(" \t\r\n:,\"'[]", r) })
	if len(chosen) == 0 || !filepath.IsLocal(chosen[0]) {
		return ""
	}
	program := "/bin/" + lang.program
	found := matches(versions, []string{chosen[0] + program})
	if len(found) == 0 {
		found = matches(versions, []string{chosen[0] + ".*" + program})
	}
	if len(found) == 0 {
		return ""
	}
	return filepath.Join(versions, slices.MaxFunc(found, func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}))
}

// setting returns the value of the first line of a file that reads "key value"
// or "key = value".
func setting(file string, keys ...string) string {
	data, _ := os.ReadFile(file) // a missing file sets nothing
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if i := strings.IndexAny(line, " \t="); i > 0 && slices.Contains(keys, line[:i]) {
			return strings.TrimLeft(line[i:], " \t=")
		}
	}
	return ""
}
