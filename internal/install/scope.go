package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/agents"
	"github.com/skilltest/skilltest/internal/fault"
)

// A Scope is where skills go: into a project, or into the home folder.
type Scope struct {
	Project, Home string
	Global        bool
	Agents        []agents.Agent
}

// A place is a folder, and the agents that read it.
type place struct {
	dir    string // absolute; no link leads to the skills folder in it
	agents []agents.Agent
}

func (p place) join(name string) place { return place{filepath.Join(p.dir, name), p.agents} }

func (p place) agentNames() (names []string) {
	for _, a := range p.agents {
		names = append(names, a.Name)
	}
	return names
}

// Check refuses a scope that nothing can be installed in.
func (s Scope) Check() error {
	if len(s.Agents) == 0 {
		var names []string
		for _, a := range agents.All {
			names = append(names, a.Name)
		}
		return fault.New(fault.Usage, "found no agent's settings in this folder or in your home folder",
			"name one with --agent: "+strings.Join(names, ", "))
	}
	_, err := s.folders()
	return err
}

// folders returns the scope's skills folders, each once. Those that cannot be
// used are left out, and the first of them is the error.
func (s Scope) folders() (places []place, first error) {
	for _, a := range s.Agents {
		dir, err := s.folder(a)
		switch i := slices.IndexFunc(places, func(p place) bool { return p.dir == dir }); {
		case err != nil && first == nil:
			first = err
		case err != nil:
		case i < 0:
			places = append(places, place{dir, []agents.Agent{a}})
		case !slices.Contains(places[i].agents, a):
			places[i].agents = append(places[i].agents, a)
		}
	}
	return places, first
}

// folder follows the links in a home folder, which are the user's own. A
// project may be a stranger's clone, so its links must stay within it.
func (s Scope) folder(a agents.Agent) (string, error) {
	if s.Global {
		return resolve(a.InHome(s.Home))
	}
	project, err := resolve(s.Project)
	if err != nil {
		return "", err
	}
	dir, err := resolve(a.InProject(project))
	if err != nil {
		return "", err
	}
	home, _ := resolve(s.Home)
	rel, err := filepath.Rel(project, dir)
	inGit := slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(rel)), "/"), ".git")
	if project != home && (err != nil || rel == "." || !filepath.IsLocal(rel) || inGit) {
		return "", fault.New(fault.BadInput, fmt.Sprintf("%s leads through a link to %s, which is no place for this project's skills", a.InProject("."), dir),
			"remove the link, or choose another --agent, or use --global")
	}
	return dir, nil
}

// resolve follows the links in a path whose end may not exist yet.
func resolve(dir string) (string, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil {
		return resolved, nil
	}
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		parent, err := resolve(filepath.Dir(dir))
		return filepath.Join(parent, filepath.Base(dir)), err
	}
	return "", fault.Wrap(fault.BadInput, fmt.Errorf("cannot follow %s: %w", dir, err), "make it a folder, or remove it")
}

// stagingParent returns the nearest folder above a skill's folder that is in
// no skills folder, where a running agent would load what is half written.
func (s Scope) stagingParent(dir string) string {
	parent := filepath.Dir(filepath.Dir(dir))
	for _, a := range agents.All {
		for _, folder := range []string{a.InProject(s.Project), a.InHome(s.Home)} {
			if folder, err := resolve(folder); err == nil && within(folder, parent) {
				parent = filepath.Dir(folder)
			}
		}
	}
	return parent
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
