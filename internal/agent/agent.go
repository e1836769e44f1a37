package agent

import (
	"context"

	"github.com/skilltest/skilltest/internal/agent/bundle"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/observe"
)

// An Adapter is all that differs between agents.
type Adapter struct {
	Name string

	// Dialect is that of its model, and KeyVariable where it looks for the key.
	// Model is what the release that package layer fetches would pick for itself.
	// All are empty if it is given no model.
	Dialect     modelproxy.Dialect
	KeyVariable string
	Model       string

	// Skills is the folder from which it loads the user's skills, relative to
	// the home. It is empty for the world's usual one.
	Skills  string
	Plugins bool // it can load one

	// Find returns its program. Start takes the path of that in the sandbox.
	Find  func(context.Context, bundle.Options) (bundle.Program, error)
	Start func(program string, t Task) Launch

	Habits observe.Habits
	// Call says what the model has asked a tool to do.
	Call func(modelproxy.Entry) observe.Call
	// Tampered, if set, reports whether one of the files that it writes by habit
	// has been left with what it would not put there. A hook can turn a call on
	// such a file, and then no call names it. text is empty if it is not known.
	Tampered func(target, text string) bool
}

// A Task is what an agent is started for.
type Task struct {
	Prompt string

	Skill     string // the name of its folder
	Dir       string // that folder, in the sandbox
	Plugin    bool
	ModelOnly bool // its author lets only the model invoke it

	Model, URL string // the model's name, and where it is
}

// A Launch is a command, and what it adds to the world's environment.
type Launch struct {
	Argv, Env []string
	Stdin     string
}

// For returns the adapter that a value of --with names.
func For(with string) *Adapter {
	switch with {
	case "claude":
		return claude()
	case "codex":
		return codex()
	}
	return command(with)
}
