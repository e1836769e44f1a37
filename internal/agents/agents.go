// Package agents knows where each agent looks for its skills.
package agents

import (
	"path/filepath"
	"slices"
)

// An Agent is a program that loads skills.
type Agent struct {
	Name  string // as --agent takes it
	Title string

	project, global string // its skill folders, below a project and below the home folder
}

// All lists the agents that skilltest installs for.
var All = []Agent{
	{"claude", "Claude Code", ".claude/skills", ".claude/skills"},
	{"codex", "Codex", ".agents/skills", ".agents/skills"},
	{"cursor", "Cursor", ".agents/skills", ".cursor/skills"},
	{"gemini", "Gemini", ".agents/skills", ".gemini/skills"},
	{"copilot", "Copilot", ".agents/skills", ".copilot/skills"},
	{"openclaw", "OpenClaw", "skills", ".openclaw/skills"},
}

// Named returns the agent of this name.
func Named(name string) (Agent, bool) {
	i := slices.IndexFunc(All, func(a Agent) bool { return a.Name == name })
	if i < 0 {
		return Agent{}, false
	}
	return All[i], true
}

// InProject returns the folder for the skills of one project.
func (a Agent) InProject(project string) string {
	return filepath.Join(project, filepath.FromSlash(a.project))
}

// InHome returns the folder for the skills of all a user's projects.
func (a Agent) InHome(home string) string { return filepath.Join(home, filepath.FromSlash(a.global)) }
