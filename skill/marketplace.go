package skill

import (
	"cmp"
	"encoding/json"
	"errors"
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
	Root        string // the folder that the marketplace belongs to, from there too
	Folder      string // the plugin's, likewise, if the entry is for a folder of the marketplace's own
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

// IsGit reports whether the source is a git repository.
func (s EntrySource) IsGit() bool {
	return slices.Contains([]string{"github", "url", "git", "git-subdir"}, s.Kind)
}

// entriesOf reads the marketplaces of a folder, and returns their name too.
func entriesOf(f diskFolder, rel string) (name string, entries []Entry) {
	for _, file := range plugin.Find(f, catalog.Plugins().Marketplaces...) {
		listed := path.Join(rel, file)
		market, err := parseMarketplace(f.Text(file))
		if err != nil {
			entries = append(entries, Entry{Name: path.Base(file), Marketplace: listed, Root: rel, Problem: fmt.Sprintf("%s cannot be read: %v", listed, err)})
		}
		name = cmp.Or(name, market.name)
		for _, raw := range market.plugins {
			e := parseEntry(string(raw), market.pluginRoot)
			e.Marketplace, e.Root = listed, rel
			entries = append(entries, e)
		}
	}
	return name, entries
}

type marketplace struct {
	name, pluginRoot string
	plugins          []json.RawMessage
}

// parseMarketplace matches keys exactly, as agents do. Decoding into a struct
// would let a later "PLUGINS" hide the entries.
func parseMarketplace(text string) (m marketplace, _ error) {
	var top, metadata map[string]json.RawMessage
	if err := json.Unmarshal(jsonc.ToJSON([]byte(text)), &top); err != nil {
		return m, err
	}
	// These may be absent.
	_ = json.Unmarshal(top["name"], &m.name)
	_ = json.Unmarshal(top["metadata"], &metadata)
	_ = json.Unmarshal(metadata["pluginRoot"], &m.pluginRoot)
	if plugins, ok := top["plugins"]; ok && json.Unmarshal(plugins, &m.plugins) != nil {
		return m, errors.New(`its "plugins" is not a list`)
	}
	return m, nil
}

// parseSource takes only the keys of the source's own kind, so that a key which
// agents ignore cannot send the search elsewhere.
func parseSource(n datafile.Node) EntrySource {
	text := func(key string) string { return n.Get(key).Text }
	s := EntrySource{Kind: cmp.Or(text("source"), text("type")), Address: text("url"), Path: text("path"), Ref: text("ref"), Commit: text("sha")}
	switch {
	case s.Kind == "github":
		s.Address = cmp.Or(text("repo"), s.Address)
	case !s.IsGit():
		s.Address, s.Ref = cmp.Or(text("package"), s.Address), text("version")
	}
	return s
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
	e.Source = parseSource(source)
	switch {
	case strings.Contains(source.Text, "://") || strings.HasPrefix(source.Text, "git@"):
		e.Source = EntrySource{Kind: "url", Address: source.Text}
	case strings.HasPrefix(source.Text, "."):
		e.Source = EntrySource{Kind: localSource, Path: source.Text}
	case source.Text != "":
		e.Source = EntrySource{Kind: localSource, Path: path.Join(pluginRoot, source.Text)}
	case e.Source.Kind == "":
		e.Problem = cmp.Or(e.Problem, "the entry does not say where its plugin is")
	case e.Source.IsGit() && e.Source.Address == "":
		e.Problem = cmp.Or(e.Problem, "the entry does not name its repository")
	}
	return e
}
