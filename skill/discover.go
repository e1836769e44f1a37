package skill

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/skill/internal/plugin"
	"github.com/skilltest/skilltest/skill/internal/tree"
)

// A Location is where a skill or a plugin was found.
type Location struct {
	Kind        Kind
	Name        string   // as [Snapshot.Name] gives it
	Description string   // from the front matter
	Tools       []string // that it is granted
	Dir         string   // absolute
	Rel         string   // from the folder that was searched, with slashes; "." for that folder
	Plugin      string   // the Dir of the plugin with hooks or servers that holds this skill, or ""
	Absent      []Unread // what its source has and Dir lacks, such as a submodule; set by whoever filled Dir
}

// Discover finds the skills at and below dir, nested and hidden ones too, and
// the plugins that have hooks or MCP servers. They are sorted by path, and a
// folder that is both comes first as a skill.
//
// A link is followed only where installers put them: outside any skill, to a
// skill or to a "skills" folder. The search does not go on below such a skill,
// so a link can neither loop nor lead it over the rest of the machine. A folder
// that has several paths is found once, by its own if that is below dir.
func Discover(dir string) ([]Location, error) { return discover(dir, false) }

// DiscoverWithin is [Discover] for a folder that a stranger laid out. It looks
// at nothing above dir and follows no link: what one leads to within dir is
// found by its own path.
func DiscoverWithin(dir string) ([]Location, error) { return discover(dir, true) }

func discover(dir string, confined bool) ([]Location, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	if _, err := os.ReadDir(abs); err != nil {
		return nil, unreadable(dir, err)
	}
	d := discovery{top: abs, seen: map[string]bool{}, mains: map[int]string{}}
	if confined {
		d.walk(".", "", false)
	} else {
		d.walk(".", enclosingPlugin(abs), false)
		for _, l := range d.links {
			d.follow(l)
		}
	}
	d.describeAll()
	slices.SortStableFunc(d.found, func(a, b Location) int {
		return slices.Compare(elements(a.Rel), elements(b.Rel))
	})
	return d.found, nil
}

func elements(rel string) []string {
	if rel == "." {
		return nil
	}
	return strings.Split(rel, "/")
}

type discovery struct {
	top   string
	found []Location
	links []Location      // to follow once every real folder has been seen
	seen  map[string]bool // the real paths of the skills found
	mains map[int]string  // how each skill in found spells SKILL.md
}

func (d *discovery) at(rel, plugin string) Location {
	return Location{Kind: KindSkill, Dir: filepath.Join(d.top, filepath.FromSlash(rel)), Rel: rel, Plugin: plugin}
}

func (d *discovery) walk(rel, plugin string, inSkill bool) {
	here := d.at(rel, plugin)
	entries, _ := os.ReadDir(here.Dir) // what the user cannot list, their agent cannot load
	name, isPlugin := activePlugin(here.Dir, entries)
	if isPlugin {
		here.Plugin = here.Dir
	}
	inSkill = d.addSkill(here, entries) || inSkill
	if isPlugin {
		d.found = append(d.found, Location{Kind: KindPlugin, Name: name, Dir: here.Dir, Rel: rel})
	}
	for _, e := range entries {
		switch child := path.Join(rel, e.Name()); {
		case e.IsDir() && e.Name() != ".git":
			d.walk(child, here.Plugin, inSkill)
		case e.Type() == fs.ModeSymlink && !inSkill:
			d.links = append(d.links, d.at(child, here.Plugin))
		}
	}
}

func (d *discovery) follow(link Location) {
	entries, _ := os.ReadDir(link.Dir) // fails at once on all but a folder
	if d.addSkill(link, entries) || path.Base(link.Rel) != "skills" {
		return
	}
	for _, e := range entries {
		child := d.at(path.Join(link.Rel, e.Name()), link.Plugin)
		inner, _ := os.ReadDir(child.Dir)
		d.addSkill(child, inner)
	}
}

// addSkill reports whether the folder with these entries is a skill, and
// records it if it is new.
func (d *discovery) addSkill(loc Location, entries []fs.DirEntry) bool {
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return IsMain(e.Name()) && !e.IsDir() })
	if i < 0 {
		return false
	}
	resolved, _ := filepath.EvalSymlinks(loc.Dir)
	if key := cmp.Or(resolved, loc.Dir); !d.seen[key] {
		d.seen[key] = true
		d.mains[len(d.found)] = entries[i].Name()
		d.found = append(d.found, loc)
	}
	return true
}

// describeAll reads the front matter of each skill found, a few at a time.
func (d *discovery) describeAll() {
	const most = 4 // each may hold a file of the largest size
	workers := min(runtime.GOMAXPROCS(0), most, len(d.mains))
	var working sync.WaitGroup
	for first := range workers {
		working.Go(func() {
			for i := first; i < len(d.found); i += workers {
				if main, ok := d.mains[i]; ok {
					d.found[i].describe(main)
				}
			}
		})
	}
	working.Wait()
}

func (loc *Location) describe(main string) {
	text, _ := peek(loc.Dir, main)
	front := ParseFrontMatter(text)
	// Copies, or every SKILL.md would stay in memory.
	loc.Name = strings.Clone(chooseName(front.Name, filepath.Base(loc.Dir)))
	loc.Description = strings.Clone(front.Description)
	for _, tool := range front.AllowedTools {
		loc.Tools = append(loc.Tools, strings.Clone(tool))
	}
}

// activePlugin returns the name of the plugin in dir, if there is one and it
// has hooks or servers.
func activePlugin(dir string, entries []fs.DirEntry) (name string, ok bool) {
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return plugin.Suggests(e.Name()) }) {
		return "", false
	}
	p := plugin.Read(func(path string) (string, bool) { return peek(dir, path) })
	return chooseName(p.Name, filepath.Base(dir)), p.Active
}

// enclosingPlugin looks above dir, as far as the top of its repository.
func enclosingPlugin(dir string) string {
	for {
		parent := filepath.Dir(dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || parent == dir {
			return ""
		}
		dir = parent
		entries, _ := os.ReadDir(dir)
		if _, ok := activePlugin(dir, entries); ok {
			return dir
		}
	}
}

// peek returns the text of a file in dir. One that is there but cannot be read
// is returned empty, so that it is still found and [Load] reports it.
func peek(dir, name string) (text string, exists bool) {
	root, err := tree.OpenRoot(dir)
	if err != nil {
		return "", false
	}
	defer root.Close()
	if _, err := root.Lstat(name); err != nil {
		return "", false
	}
	if info, err := root.Stat(name); err == nil && info.Mode().IsRegular() {
		data, _ := tree.Read(root, name, Limits{}.OrDefault().FileBytes)
		text, _ = File{Data: data}.Text()
	}
	return text, true
}
