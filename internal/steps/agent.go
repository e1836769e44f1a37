package steps

import (
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
)

// AgentStep returns the step in which an agent, with the skill loaded, is given a task.
func AgentStep(prompt string) Step { return Step{Kind: Agent, Command: prompt, Prompt: prompt} }

// TaskFor makes up a task from what a skill says that it is for.
func TaskFor(description string) string {
	const longest = 1024 // as the specification has it
	task := "Show what this skill does: carry out one typical task with it, from start to finish, in this project. " +
		"Nobody can answer questions, so make up whatever input it needs."
	if description = strings.Join(strings.Fields(description), " "); description != "" {
		task += " It describes itself as: " + printable.Head(description, longest)
	}
	return task
}
