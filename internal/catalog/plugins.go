package catalog

import (
	"path"
	"slices"
	"strings"
)

// PluginLayout is where agents keep the parts of a plugin, and how its
// manifests name commands. plugins.yaml describes the fields.
type PluginLayout struct {
	Descriptors, Markers, Hints, Marketplaces, Manifests, Prompts []string

	PartKeys        []string `yaml:"partKeys"`
	CommandKeys     []string `yaml:"commandKeys"`
	DescriptiveKeys []string `yaml:"descriptiveKeys"`
	Installers      map[string]string
}

var plugins = yamlFile[*PluginLayout]("plugins.yaml")

// Plugins returns the layout of plugins. The caller must not change it.
func Plugins() *PluginLayout { return plugins() }

// IsPartKey reports whether a manifest's string under key is the path of another manifest.
func IsPartKey(key string) bool { return matchesKey(plugins().PartKeys, key) }

// IsCommandKey reports whether a manifest's value under key is always a command.
func IsCommandKey(key string) bool { return matchesKey(plugins().CommandKeys, key) }

// IsDescriptiveKey reports whether a manifest's value under key only describes or selects.
func IsDescriptiveKey(key string) bool { return matchesKey(plugins().DescriptiveKeys, key) }

var keySeparators = strings.NewReplacer("-", "", "_", "")

func matchesKey(patterns []string, key string) bool {
	key = keySeparators.Replace(strings.ToLower(key))
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, key) // a test checks the patterns
		return matched
	})
}
