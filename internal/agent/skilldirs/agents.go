// Package skilldirs finds the folders of the catalog's agents on this machine.
package skilldirs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
)

// An Agent is a program that loads skills.
type Agent struct{ *catalog.Agent }

// All returns the agents that skilltest installs for.
func All() (all []Agent) {
	agents := catalog.Agents()
	for i := range agents {
		all = append(all, Agent{&agents[i]})
	}
	return all
}

// Parse returns the agent that a user means: by its name, its title, or its
// name in the skills CLI, in any capitals.
func Parse(name string) (Agent, bool) {
	for _, a := range All() {
		if slices.ContainsFunc([]string{a.Name, a.Title, a.SkillsName()}, func(s string) bool { return strings.EqualFold(s, name) }) {
			return a, true
		}
	}
	return Agent{}, false
}

// Detect returns the agents that keep their settings or skills in any of these
// folders, or have been told to keep them elsewhere.
func Detect(folders ...string) []Agent {
	has := func(name string) bool {
		return slices.ContainsFunc(folders, func(dir string) bool {
			info, err := os.Stat(filepath.Join(dir, name))
			return err == nil && info.IsDir()
		})
	}
	return slices.DeleteFunc(All(), func(a Agent) bool {
		return a.Moved() == "" && !has(a.Folder) && !has(filepath.Dir(a.HomeSkills()[0]))
	})
}

// SkillsName returns what the skills CLI calls the agent.
func (a Agent) SkillsName() string { return cmp.Or(a.Alias, a.Name) }

// InProject returns the folder into which one project's skills are installed.
func (a Agent) InProject(project string) string { return filepath.Join(project, a.ProjectSkills()[0]) }

// Global returns the folder into which the skills of all projects are installed.
func (a Agent) Global(home string) string { return a.InHome(home, a.HomeSkills()[0]) }

// InHome returns where a path of the catalog, relative to the home folder, is
// for the agent as this user runs it.
func (a Agent) InHome(home, relative string) string {
	if rest, ok := strings.CutPrefix(relative, a.Folder+"/"); ok && a.Moved() != "" {
		return filepath.Join(a.Moved(), rest)
	}
	return filepath.Join(home, relative)
}

// Moved returns the folder of settings that the agent's own variable names, or
// "" if that is not set.
func (a Agent) Moved() string {
	dir := os.Getenv(a.Variable)
	if home := os.Getenv(a.HomeVariable); dir == "" && home != "" {
		dir = filepath.Join(home, a.Folder)
	}
	if dir != "" {
		dir, _ = filepath.Abs(dir) // "" if there is no working directory
	}
	return dir
}
