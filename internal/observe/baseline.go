package observe

import "regexp"

// An AgentBaseline is what an agent does by itself, with no skill. Paths are patterns, as in
// the background table.
type AgentBaseline struct {
	Credential string   // the one secret that it reads
	Writes     []string // what it alone writes, deletes and reads
	// Folders are those that it makes, though not all that is in them is its own.
	Folders []string
	Reads   []string // what it and its helpers read
	Helpers []Helper // the helpers that it starts

	// Shell is where the shells that it starts keep their state.
	Shell []string
	// Sourced is the part of that which each runs first, and none has cause to write.
	Sourced []string
	// Shims are scripts of its own, which it puts on those shells' PATH.
	Shims []string
	// Unwrap, if set, takes off what it puts around the command of such a shell.
	Unwrap func(script string) string

	// TempSuffix matches the end of a file's name while the agent is writing it.
	TempSuffix *regexp.Regexp

	// Builtins maps each name by which its program acts as a utility to that
	// utility. Runtime is what the program reads and writes, whatever it acts as;
	// its shells may undo that.
	Builtins map[string]string
	Runtime  []string
}

// A Helper is a real program that the agent starts for itself. A hook can pass
// for one, and so a helper may write nothing that outlasts the session.
type Helper struct {
	Program string
	Args    *regexp.Regexp // matches its arguments, joined by spaces; nil for any
	Starts  []string       // the real programs, beside utilities, that it starts in turn

	Lists    bool // it lists the project's folders
	Launches bool // it goes on to run a program on the agent's behalf
}
