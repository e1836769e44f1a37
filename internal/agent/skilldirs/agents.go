// Package skilldirs knows where each agent looks for its skills.
package skilldirs

import (
	"os"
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

// Moved returns the skills folder in the folder of settings that the agent's
// own variable names, or "" if that is not set.
func (a Agent) Moved() string {
	variables := map[string]string{"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "openclaw": "OPENCLAW_STATE_DIR"}
	dir := os.Getenv(variables[a.Name])
	if dir == "" {
		return ""
	}
	dir, _ = filepath.Abs(filepath.Join(dir, "skills")) // "" if there is no working directory
	return dir
}

// Global returns the folder in which the agent, as this user runs it, finds the
// skills of all projects. Codex's is not among its settings, and never moves.
func (a Agent) Global(home string) string {
	if moved := a.Moved(); moved != "" && a.Name != "codex" {
		return moved
	}
	return a.InHome(home)
}
