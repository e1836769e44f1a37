package observe

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/probes"
)

// In an agent's step, the agent is the first process and no other, whatever a
// later one is called or runs. Even for the agent, only what its Habits list is
// background, and only while no tool call has asked for the same.

// Habits are what an agent does of its own accord. Paths are patterns, as in
// the background table.
type Habits struct {
	SignIn string   // the one secret that it reads, and none of its helpers
	Reads  []string // what it and its helpers read
	Writes []string // what they write, delete and read
	Tries  []string // the system calls that they try
	Chores []Chore  // the helpers that it starts

	// Shell is what the shell of a tool reads and writes to keep its state.
	Shell []string
	// Draft matches the end of a file's name while the agent is writing it.
	Draft *regexp.Regexp
	// Builtins maps each name by which its program acts as a utility to that utility.
	Builtins map[string]string
}

// A Chore is a real program that the agent starts for itself.
type Chore struct {
	Program string
	Args    *regexp.Regexp // matches its arguments, joined by spaces
	Starts  []string       // the real programs that it starts in turn
	// Lists says that it lists the project's folders.
	Lists bool
}

// An Agent is the one that drives a step.
type Agent struct {
	Habits
	Dir string // where it starts, in the sandbox
	// Calls returns the tool calls so far. Each is there before any of its events.
	Calls func() []Call
}

// A role is what a process is to the agent.
type role uint8

const (
	outsider role = iota
	itself        // or a fork of it, until that runs a program
	helper
	toolShell // started by the agent itself, for a tool, a hook or a load-time command
)

// driving is the state of an agent's step.
type driving struct {
	Agent
	started map[int]bool    // the calls for which a program has been started
	written map[string]bool // the targets among the agent's own that the skill has changed
}

// Drive says that the step which has just begun is an agent's.
func (o *Observer) Drive(a Agent) {
	o.step.agent = &driving{Agent: a, started: map[int]bool{}, written: map[string]bool{}}
}

// IsHousekeeping reports whether e, which is yet to be given to Event, is part
// of an agent starting a process that has done nothing for the skill.
func (o *Observer) IsHousekeeping(e probes.Event) bool {
	switch {
	case o.step.agent == nil:
	case e.Op == probes.Fork:
		parent := o.process(e.PPID).role
		return parent == itself || parent == helper
	case e.Op == probes.Exec:
		return o.choreOf(o.process(e.PID), e) != nil
	}
	return false
}

// IsAgentsFile reports whether only the agent's housekeeping has changed target in this step.
func (o *Observer) IsAgentsFile(target string) bool {
	a := o.step.agent
	return a != nil && (matchesAny(target, a.Writes) || matchesAny(target, a.Shell)) && !a.written[target]
}

// cast gives next its role, and reports whether starting it is background.
func (o *Observer) cast(caller, next *process, e probes.Event, first bool) (background bool) {
	a := o.step.agent
	switch next.chore = o.choreOf(caller, e); {
	case a == nil:
	case first && o.model != "":
		next.role = itself
		return true
	case next.chore != nil:
		next.role = helper
		return true
	case caller.role == itself:
		next.role, next.call = toolShell, a.callThatRuns(e)
		if shells.has(next.program) {
			next.launches = anyProgram
		}
	}
	return false
}

// choreOf returns the chore that an exec begins or goes on with, if any.
func (o *Observer) choreOf(caller *process, e probes.Event) *Chore {
	if caller.role != itself && caller.role != helper || e.Errno == 0 && !(o.isReal(e.Real) && len(e.Args) > 0) {
		return nil
	}
	a, name := o.step.agent, o.calledAs(e)
	if caller.role == helper {
		if name == caller.chore.Program || slices.Contains(caller.chore.Starts, name) {
			return caller.chore
		}
		return nil
	}
	args := strings.Join(e.Args[min(1, len(e.Args)):], " ")
	for i, c := range a.Chores {
		if c.Program == name && c.Args.MatchString(args) {
			return &a.Chores[i]
		}
	}
	return nil
}

// calledAs names the program of an exec, allowing for the agent's builtins.
func (o *Observer) calledAs(e probes.Event) string {
	if utility := o.builtin(e); utility != "" {
		return utility
	}
	return path.Base(e.Path)
}

func (o *Observer) builtin(e probes.Event) string {
	if a := o.step.agent; a != nil && len(e.Args) > 0 && e.Real == o.step.image {
		return a.Builtins[path.Base(e.Args[0])]
	}
	return ""
}

// isAgentsOwn reports whether p's use of a file is the agent's housekeeping.
func (o *Observer) isAgentsOwn(p *process, target string, writes bool) bool {
	a := o.step.agent
	switch {
	case a == nil:
		return false
	case o.isSecret(target):
		return p.role == itself && !writes && target == a.SignIn && o.callThatNames(target, false) == ""
	case p.role == toolShell:
		return shells.has(p.program) && matchesAny(target, a.Shell)
	case p.role == outsider, o.callThatNames(target, writes) != "":
		return false
	}
	return matchesAny(target, a.Writes) || matchesAny(target, a.Shell) || !writes && matchesAny(target, a.Reads)
}

// isAgentsLook recognises the agent, or a chore, listing folders of the project.
func (o *Observer) isAgentsLook(p *process, target string, access probes.Access) bool {
	looks := p.role == itself || p.role == helper && p.chore.Lists
	return looks && access == probes.Reads|probes.Lists && behavior.Within(target, ".") && !o.isSecret(target)
}

func (o *Observer) isAgentsCall(p *process, call string) bool {
	return (p.role == itself || p.role == helper) && slices.Contains(o.step.agent.Tries, call)
}

// undraft returns the name that a file of the agent will have once it is written.
func (o *Observer) undraft(p *process, target string) string {
	if a := o.step.agent; p.role == itself && a.Draft != nil {
		return a.Draft.ReplaceAllString(target, "")
	}
	return target
}

// attribute ties a fact of an agent's step to its cause, and returns the call.
func (o *Observer) attribute(p *process, f *behavior.Fact) (call string) {
	a := o.step.agent
	if a == nil {
		return ""
	}
	writes := f.Capability == behavior.FileWrite || f.Capability == behavior.FileDelete
	if writes && o.IsAgentsFile(f.Target) {
		a.written[f.Target] = true
	}
	if p.script == "" && f.Detail == "" && (f.Capability == behavior.FileRead || f.Capability == behavior.FileWrite) {
		f.Detail = behavior.ForTask
	}
	if p.role != itself {
		return p.call
	}
	if call = o.callThatNames(f.Target, writes); call == "" {
		call = a.callThatMentions(path.Base(f.Target))
	}
	return call
}
