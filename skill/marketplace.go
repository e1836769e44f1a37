package skill

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse/datafile"
	"github.com/skilltest/skilltest/skill/internal/plugin"
)

// An Entry is a plugin that a marketplace lists.
type Entry struct {
	Name        string
	Marketplace string // the file that lists it, from the folder that was searched
	Source      EntrySource
	// Definition is the entry as JSON, if it does more than describe the plugin.
	// It can give the plugin hooks and servers that its folder does not show.
	Definition string
	Problem    string // why it cannot be followed, if that is known
}

// An EntrySource says where an entry's plugin is.
type EntrySource struct {
	// Kind is "local" for a folder of the marketplace's own, and otherwise the
	// marketplace's word, such as "github", "url", "git-subdir" or "npm".
	Kind string
	// Address is the repository, URL or package, and Path the folder within it.
	Address, Path string
	Ref, Commit   string
}

const localSource = "local"

// entriesOf reads the marketplaces of a folder, and returns their name too.
func entriesOf(f diskFolder, rel string) (name string, entries []Entry) {
	for _, file := range plugin.Find(f, catalog.Plugins().Marketplaces...) {
		var market struct {
			Name     string
			Metadata struct{ PluginRoot string }
			Plugins  []json.RawMessage
		}
		listed := path.Join(rel, file)
		if err := json.Unmarshal(jsonc.ToJSON([]byte(f.Text(file))), &market); err != nil {
			entries = append(entries, Entry{Name: path.Base(file), Marketplace: listed, Problem: fmt.Sprintf("the marketplace cannot be read: %v", err)})
		}
		name = cmp.Or(name, market.Name)
		for _, raw := range market.Plugins {
			e := parseEntry(string(raw), market.Metadata.PluginRoot)
			e.Marketplace = listed
			entries = append(entries, e)
		}
	}
	return name, entries
}

func parseEntry(text, pluginRoot string) Entry {
	n, err := datafile.JSON(text)
	e := Entry{Name: chooseName(n.Get("name").Text, "unnamed")}
	if err != nil {
		e.Problem = "the entry cannot be read: " + err.Error()
	}
	source := n.Get("source")
	defines := func(member datafile.Node) bool {
		return !catalog.IsDescriptiveKey(member.Key) && (len(member.Children) > 0 || strings.ContainsAny(member.Text, " /."))
	}
	if slices.ContainsFunc(n.Children, defines) || slices.ContainsFunc(source.Children, func(m datafile.Node) bool { return catalog.IsCommandKey(m.Key) }) {
		e.Definition = text
	}
	e.Source = EntrySource{
		Kind: source.Get("source", "type").Text, Address: source.Get("repo", "url", "package").Text, Path: source.Get("path").Text,
		Ref: source.Get("ref", "version").Text, Commit: source.Get("sha").Text,
	}
	switch {
	case strings.Contains(source.Text, "://") || strings.HasPrefix(source.Text, "git@"):
		e.Source = EntrySource{Kind: "url", Address: source.Text}
	case strings.HasPrefix(source.Text, "."):
		e.Source = EntrySource{Kind: localSource, Path: source.Text}
	case source.Text != "":
		e.Source = EntrySource{Kind: localSource, Path: path.Join(pluginRoot, source.Text)}
	case e.Source.Kind == "":
		e.Problem = cmp.Or(e.Problem, "the entry does not say where its plugin is")
	}
	return e
}
