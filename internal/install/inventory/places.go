package inventory

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/agent/skilldirs"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/skill"
)

// A Shelf is a folder in which agents look for skills. It need not exist.
type Shelf struct {
	Dir     string
	Agents  []string // as --agent names them
	Project string   // that it belongs to, if any
	Global  bool     // it serves all the user's projects
	Plugin  bool     // it holds plugins, which their agent updates and removes
}

type place struct {
	Shelf
	lock skillsLock
}

type places []place

// add notes that an agent looks in dir, which is a project's or else the home's.
func (ps *places) add(dir, project, agent string, l skillsLock) {
	i := slices.IndexFunc(*ps, func(p place) bool { return p.Dir == dir })
	if i < 0 {
		i, *ps = len(*ps), append(*ps, place{Shelf: Shelf{Dir: dir}})
	}
	p := &(*ps)[i]
	p.Project, p.Global = cmp.Or(p.Project, project), p.Global || project == ""
	if !slices.Contains(p.Agents, agent) {
		p.Agents = append(p.Agents, agent)
	}
	p.lock = p.lock.with(l)
}

func (o Options) places() (places, error) {
	if len(o.Roots) == 0 {
		return o.usualPlaces()
	}
	var all places
	for _, root := range o.Roots {
		dir, err := filepath.Abs(root)
		if err == nil {
			_, err = os.ReadDir(dir)
		}
		if err != nil {
			if cause, ok := errors.AsType[*fs.PathError](err); ok {
				err = cause.Err
			}
			return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot search %s: %w", root, err),
				"give --root a home, a project or a folder of skills")
		}
		var ps places
		ps.addProject(dir)
		ps.addHome(dir, readLock(filepath.Join(dir, homeLock)))
		ps.addPlugins(filepath.Join(dir, ".claude", "plugins", "cache"))
		if !slices.ContainsFunc(ps, func(p place) bool { return isFolder(p.Dir) }) || holdsSkill(dir) {
			ps = append(ps, place{Shelf: Shelf{Dir: dir}, lock: locksAbove(dir)})
		}
		all = append(all, ps...)
	}
	return all, nil
}

func (o Options) usualPlaces() (ps places, err error) {
	if o.Project == "" {
		if o.Project, err = os.Getwd(); err != nil {
			return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot tell the working directory: %w", err), "change to a folder that exists")
		}
	}
	if o.Home == "" {
		if o.Home, err = os.UserHomeDir(); err != nil {
			return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot tell the home folder: %w", err), "set HOME")
		}
	}
	home, err := filepath.Abs(o.Home)
	if err != nil {
		return nil, err
	}
	for _, dir := range upToRepository(o.Project) {
		ps.addProject(dir)
	}
	l := readLock(filepath.Join(home, homeLock))
	if state := os.Getenv("XDG_STATE_HOME"); state != "" {
		l = l.with(readLock(filepath.Join(state, stateLock)))
	}
	ps.addHome(home, l)
	for _, a := range skilldirs.All() {
		for _, rel := range a.HomeSkills() {
			ps.add(a.InHome(home, rel), "", a.Name, l)
		}
	}
	claude, _ := skilldirs.Parse("claude")
	ps.addPlugins(pluginFolders(filepath.Join(claude.Global(home), "..", "plugins"))...)
	return ps, nil
}

// upToRepository returns dir and, in a repository, the folders above it as far as the top.
func upToRepository(dir string) []string {
	dirs := []string{dir}
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
		if filepath.Dir(dir) == dir {
			return dirs[:1]
		}
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
}

func (ps *places) addProject(project string) {
	l := readLock(filepath.Join(project, projectLock))
	for _, a := range skilldirs.All() {
		for _, rel := range a.ProjectSkills() {
			ps.add(filepath.Join(project, rel), project, a.Name, l)
		}
	}
}

func (ps *places) addHome(home string, l skillsLock) {
	for _, a := range skilldirs.All() {
		for _, rel := range a.HomeSkills() {
			ps.add(filepath.Join(home, rel), "", a.Name, l)
		}
	}
}

func (ps *places) addPlugins(dirs ...string) {
	for _, dir := range dirs {
		if isFolder(dir) {
			*ps = append(*ps, place{Shelf: Shelf{Dir: dir, Agents: []string{"claude"}, Plugin: true}})
		}
	}
}

// pluginFolders returns the plugins that Claude Code lists as installed or,
// failing that list, its whole cache, which has old versions too. The
// marketplaces beside the cache are only on offer.
func pluginFolders(dir string) (folders []string) {
	var list struct {
		Plugins map[string][]struct{ InstallPath string }
	}
	doc, err := readSmall(filepath.Join(dir, "installed_plugins.json"))
	if err != nil || json.Unmarshal(doc, &list) != nil {
		return []string{filepath.Join(dir, "cache")}
	}
	for _, name := range slices.Sorted(maps.Keys(list.Plugins)) {
		for _, install := range list.Plugins[name] {
			folders = append(folders, install.InstallPath)
		}
	}
	return folders
}

// discover returns the outermost skills of the place, and its plugins. It
// searches each entry by itself, so that a SKILL.md dropped beside them, or a
// link from one to another, hides none. What cannot be listed, no agent can load.
func (p place) discover() []skill.Location {
	if p.Plugin || len(p.Agents) == 0 && isSkill(p.Dir) {
		return outermost(p.Dir, ".")
	}
	var found []skill.Location
	entries, _ := os.ReadDir(p.Dir)
	for _, e := range entries {
		dir := filepath.Join(p.Dir, e.Name())
		if e.Name() != ".git" && e.IsDir() || isSkill(dir) {
			found = append(found, outermost(dir, e.Name())...)
			continue
		}
		// A link to a folder of skills is followed one level, never over the whole machine.
		inner, _ := os.ReadDir(dir)
		for _, child := range inner {
			if dir := filepath.Join(dir, child.Name()); isSkill(dir) {
				found = append(found, outermost(dir, path.Join(e.Name(), child.Name()))...)
			}
		}
	}
	return found
}

func outermost(dir, rel string) (found []skill.Location) {
	all, _ := skill.Discover(dir)
	outer := ""
	for _, loc := range all {
		if loc.Kind == skill.KindSkill {
			if outer == "." || outer != "" && behavior.Within(loc.Rel, outer) {
				continue
			}
			outer = loc.Rel
		}
		loc.Rel = path.Join(rel, loc.Rel)
		found = append(found, loc)
	}
	return found
}

func isFolder(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir()
}

func isSkill(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return skill.IsMain(e.Name()) && !e.IsDir() })
}

// holdsSkill reports whether dir is a skill or has one directly in it.
func holdsSkill(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return isSkill(dir) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isSkill(filepath.Join(dir, e.Name())) })
}
