package skilldirs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// skillsNames are the names that the skills CLI has for agents, where they differ.
var skillsNames = map[string]string{"claude": "claude-code", "gemini": "gemini-cli", "copilot": "github-copilot"}

// SkillsName returns what the skills CLI calls the agent.
func (a Agent) SkillsName() string {
	if name, ok := skillsNames[a.Name]; ok {
		return name
	}
	return a.Name
}

// Parse returns the agent that a user means: by its name, its title, or its
// name in the skills CLI, in any capitals.
func Parse(name string) (Agent, bool) {
	for _, a := range All {
		if slices.ContainsFunc([]string{a.Name, a.Title, a.SkillsName()}, func(s string) bool { return strings.EqualFold(s, name) }) {
			return a, true
		}
	}
	return Agent{}, false
}

// Detect returns the agents that keep their settings in any of these folders,
// or have been told to keep them elsewhere.
func Detect(folders ...string) []Agent {
	has := func(name string) bool {
		return slices.ContainsFunc(folders, func(dir string) bool {
			info, err := os.Stat(filepath.Join(dir, name))
			return err == nil && info.IsDir()
		})
	}
	return slices.DeleteFunc(slices.Clone(All), func(a Agent) bool {
		return a.Moved() == "" && !has("."+a.Name) && (a.Name != "codex" || !has(".agents"))
	})
}
