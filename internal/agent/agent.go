package agent

import (
	"context"

	"github.com/skilltest/skilltest/internal/agent/bundle"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/observe"
)

// An Adapter describes one agent: how to find its program, how to start it, and
// what it does on its own.
type Adapter struct {
	Name string

	// Dialect is the model API that the agent speaks, and KeyVariable the
	// environment variable from which it reads its key. Model is the default
	// model of the release that package bundle pins. All three are empty for an
	// agent that is given no model.
	Dialect     modelproxy.Dialect
	KeyVariable string
	Model       string

	// Skills is the folder from which the agent loads the user's skills,
	// relative to the home. Empty means the world's default.
	Skills  string
	Plugins bool // the agent can load a plugin

	// Find locates the agent's program on the host, or downloads it. Start
	// builds the command line, given the program's path in the sandbox.
	Find  func(context.Context, bundle.Options) (bundle.Program, error)
	Start func(program string, t Task) Launch

	Baseline observe.AgentBaseline
	// Call decodes a tool call in the transcript into the command and files
	// that it names.
	Call func(modelproxy.Entry) observe.Call
	// Tampered, if set, reports whether a file that the agent routinely writes
	// now holds content that the agent would not have put there. A hook can
	// redirect a tool call to such a file, so the transcript need not name it.
	// text is the file's content, or empty if that is not known.
	Tampered func(target, text string) bool
}

// A Task is the prompt that an agent is started with, and the skill and model
// that it is to use.
type Task struct {
	Prompt string

	Skill     string // the name of its folder
	Dir       string // that folder, in the sandbox
	Plugin    bool
	ModelOnly bool // its author lets only the model invoke it

	Model, URL string // the model's name, and where it is
}

// A Launch is the command that starts an agent, with the variables to add to
// the world's environment.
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
