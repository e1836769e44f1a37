package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/skill/internal/plugin"
	"github.com/skilltest/skilltest/skill/internal/settings"
	"github.com/skilltest/skilltest/skill/internal/tree"
)

// Settings returns the location of an agent's own settings in dir, and whether
// it has any there. dir is a home or a project or, if moved, the folder that
// stands in for the agent's own, such as ~/.claude.
//
// Their snapshot holds the hooks, servers, helpers and status lines of each file
// of settings, with credentials masked; the agent's commands and subagents; and
// the local scripts that those run. Unlike a skill's, it follows links, and a
// script's path may start with "..". It never holds a credential store or a transcript.
func Settings(agent, dir string, moved bool) (_ Location, exists bool) {
	loc := Location{Kind: KindSettings, Name: agent, Dir: dir, Rel: "."}
	a, _ := agentNamed(agent)
	if moved {
		loc.Rel = a.Folder
	}
	places := slices.Concat(a.Loads.Manifests, a.Loads.Prompts, a.Loads.Scripts, slices.Collect(maps.Keys(a.Loads.State)))
	return loc, len(loc.find(places...)) > 0
}

// Started returns the scripts that settings run, directly or through one
// another. It is empty for a skill or a plugin.
func (s *Snapshot) Started() []string { return slices.Clone(s.started) }

// InHome reports whether these are the settings of the user's own home, and not of a project.
func (s *Snapshot) InHome() bool { return s.inHome }

func agentNamed(name string) (catalog.Agent, bool) {
	for _, a := range catalog.Agents() {
		if a.Name == name {
			return a, true
		}
	}
	return catalog.Agent{}, false
}

// find returns the paths in a location of settings that match the catalog's patterns.
func (loc Location) find(patterns ...string) (found []string) {
	top := openFolder(loc.Dir)
	for _, pattern := range patterns {
		found = append(found, plugin.Find(top, strings.TrimPrefix(pattern, loc.Rel+"/"))...)
	}
	return found
}

// A settingsLoader fills in a snapshot of settings. Its methods take paths as the snapshot spells them.
type settingsLoader struct {
	*Snapshot
	agent   catalog.Agent
	folder  string // the agent's own, absolute
	home    string
	budget  budget
	entries int             // how many more names may be listed
	seen    map[string]bool // the files that were taken or refused, and the real paths of the folders that were listed
	queue   []caller
}

func loadSettings(loc Location, limits Limits) (*Snapshot, error) {
	agent, ok := agentNamed(loc.Name)
	if !ok {
		return nil, fault.New(fault.BadInput, fmt.Sprintf("no agent is called %q", loc.Name), "name one that --agent takes")
	}
	limits = limits.OrDefault()
	s := &Snapshot{name: agent.Name, dir: loc.Dir, kind: KindSettings, roles: map[string]plugin.Role{}, front: FrontMatter{BodyLine: 1}}
	l := settingsLoader{Snapshot: s, agent: agent, folder: loc.Dir, budget: budget{Limits: limits}, entries: limits.entries(), seen: map[string]bool{}}
	if loc.Rel != agent.Folder {
		l.folder = filepath.Join(loc.Dir, agent.Folder)
	}
	l.home, _ = os.UserHomeDir() // without one, "~" leads nowhere
	s.inHome = loc.Rel == agent.Folder || isSameFolder(loc.Dir, l.home)

	for _, name := range loc.find(agent.Loads.Manifests...) {
		l.takeManifest(name, nil)
	}
	for _, pattern := range slices.Sorted(maps.Keys(agent.Loads.State)) {
		for _, name := range loc.find(pattern) {
			l.takeManifest(name, agent.Loads.State[pattern])
		}
	}
	for _, name := range loc.find(agent.Loads.Prompts...) {
		l.walk(name, l.takePrompt)
	}
	l.followScripts()
	for _, name := range loc.find(agent.Loads.Scripts...) {
		l.walk(name, l.takeIfScript)
	}
	l.followScripts()
	slices.SortFunc(s.files, func(a, b File) int { return byPath(a, b.Path) })
	s.seal()
	return s, nil
}

func isSameFolder(a, b string) bool {
	first, err := os.Stat(a)
	second, secondErr := os.Stat(b)
	return err == nil && secondErr == nil && os.SameFile(first, second)
}

func (l *settingsLoader) abs(name string) string {
	return filepath.Join(l.dir, filepath.FromSlash(name))
}

// read returns the content of a file, or else says in the snapshot why it cannot.
func (l *settingsLoader) read(name string, limit int64) (data string, ok bool) {
	l.seen[name] = true
	target, err := filepath.EvalSymlinks(l.abs(name))
	if errors.Is(err, fs.ErrNotExist) {
		l.note(name, "a dangling link")
		return "", false
	}
	if isPrivate(target) {
		l.skip(name, "it leads to credentials or transcripts, which are never read")
		return "", false
	}
	if err == nil {
		data, err = readFile(target, limit)
	}
	switch {
	case errors.Is(err, tree.ErrTooLarge):
		l.skip(name, l.budget.refuse(limit+1, false))
	case err != nil:
		l.skip(name, "cannot be read: "+tree.Cause(err).Error())
	}
	return data, err == nil
}

func readFile(file string, limit int64) (string, error) {
	root, err := tree.OpenRoot(filepath.Dir(file))
	if err != nil {
		return "", err
	}
	defer root.Close()
	return tree.Read(root, filepath.Base(file), limit)
}

// isPrivate reports whether a file holds credentials or transcripts, in whichever home it lies.
func isPrivate(file string) bool {
	file = filepath.ToSlash(file)
	for rest, more := file, true; more; _, rest, more = strings.Cut(rest, "/") {
		if behavior.KindOfPath("~/"+rest) == behavior.Secret || catalog.Personal.Has("~/"+rest) {
			return true
		}
	}
	return behavior.KindOfPath(file) == behavior.Secret || behavior.IsEnvFile(file)
}

// add puts a file in the snapshot, if there is room.
func (l *settingsLoader) add(f File) bool {
	if why := l.budget.refuse(int64(len(f.Data)), false); why != "" {
		l.skip(f.Path, why)
		return false
	}
	l.budget.spend(int64(len(f.Data)), false)
	l.files = append(l.files, f)
	return true
}

// takeManifest adds what a file of settings runs. If the agent keeps its state
// there too, keys are those to read, and the file may be far larger than others.
func (l *settingsLoader) takeManifest(name string, keys []string) {
	limit := l.budget.FileBytes
	if keys != nil {
		limit = max(limit, l.budget.TotalBytes)
	}
	data, ok := l.read(name, limit)
	if !ok {
		return
	}
	text, whole := File{Data: data}.Text()
	if whole && keys != nil {
		text, whole = settings.Select(text, keys)
	}
	reduced, parsed := settings.Reduce(name, text, l.agent.Loads.IgnoredKeys)
	if !whole || !parsed { // a parser's own message may quote a credential
		l.skip(name, "an agent acts on this file, and it is malformed or too large to parse")
	}
	if reduced.Canonical != "" && l.add(File{Path: name, Data: reduced.Canonical, laidOut: reduced.LaidOut}) {
		l.roles[name] = plugin.Manifest
		for _, command := range reduced.Commands {
			l.queue = append(l.queue, caller{file: name, text: command, kind: fromSettings})
		}
	}
}

// takePrompt adds a command or a subagent, or a script that lies among them.
func (l *settingsLoader) takePrompt(name string) {
	isPrompt := func(file string) bool {
		return slices.Contains([]string{".md", ".mdc", ".markdown", ".toml"}, strings.ToLower(path.Ext(file)))
	}
	if !isPrompt(name) {
		l.takeIfScript(name)
		return
	}
	if target, err := filepath.EvalSymlinks(l.abs(name)); err == nil && !strings.EqualFold(filepath.Ext(target), path.Ext(name)) {
		l.skip(name, "a link to a file of another type, which may hold credentials")
		return
	}
	data, ok := l.read(name, l.budget.FileBytes)
	if f := (File{Path: name, Data: data}).decoded(); ok && l.add(f) {
		l.roles[name] = plugin.Prompt
		text, _ := f.Text()
		l.queue = append(l.queue, callersIn(name, text)...)
	}
}

// walk calls take with a file, or with each file below a folder. It follows
// links, as agents do, and lists no folder twice.
func (l *settingsLoader) walk(name string, take func(name string)) {
	if info, err := os.Stat(l.abs(name)); err != nil || !info.IsDir() {
		if !l.seen[name] {
			take(name)
		}
		return
	}
	target, _ := filepath.EvalSymlinks(l.abs(name))
	if l.seen[target] || path.Base(name) == ".git" {
		return
	}
	l.seen[target] = true
	entries, err := os.ReadDir(target)
	if l.entries -= len(entries); err != nil {
		l.skip(name, "cannot be read: "+tree.Cause(err).Error())
	} else if l.entries < 0 {
		l.skip(name, fmt.Sprintf("more than %d files and folders, so not all were listed (--max-total-files)", l.budget.entries()))
		return
	}
	for _, e := range entries {
		l.walk(path.Join(name, e.Name()), take)
	}
}
