package observe

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/probes"
)

// Events wait in batches, so the next call may be known before the events of
// the last. An event is therefore tied to a call by content, and not by time.

// A Call is what a model has asked one of the agent's tools to do.
type Call struct {
	ID      string
	Input   string // as the model gave it
	Command string // text that will be among the arguments of the program that it starts

	Reads, Writes []string // the files that the agent itself will touch, as they were named
}

// maxLinks bounds the links that are followed in one path.
const maxLinks = 40

// callThatRuns returns the call for which the agent starts a program: the
// earliest that fits and has started none, or else the latest that fits.
func (a *agentStep) callThatRuns(e probes.Event) (id string) {
	const enough = 120 // of a command, whose end the probe may have cut
	if len(e.Args) == 0 {
		return ""
	}
	line, last := stripQuoting(strings.Join(e.Args, " ")), stripQuoting(e.Args[len(e.Args)-1])
	for i, c := range a.Calls() {
		command := stripQuoting(c.Command)
		if command != "" && strings.Contains(line, command[:min(len(command), enough)]) ||
			command == "" && last != "" && strings.Contains(stripQuoting(c.Input), last[:min(len(last), enough)]) {
			if id = c.ID; !a.started[i] && e.Errno == 0 {
				a.started[i] = true
				break
			}
		}
	}
	return id
}

// stripQuoting is what is left of a text however it has been quoted.
func stripQuoting(text string) string {
	text = strings.NewReplacer(`\n`, "", `\t`, "").Replace(text)
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

func (a *agentStep) callThatMentions(text string) string {
	for _, c := range slices.Backward(a.Calls()) {
		if strings.Contains(c.Input, text) {
			return c.ID
		}
	}
	return ""
}

// callThatNames returns the latest call that has the agent read, or write, target.
func (o *Observer) callThatNames(target string, writes bool) string {
	leadsThere := func(name string) bool { return slices.Contains(o.originals(o.follow(name)), target) }
	for _, c := range slices.Backward(o.step.agent.Calls()) {
		if slices.ContainsFunc(c.Writes, leadsThere) || !writes && slices.ContainsFunc(c.Reads, leadsThere) {
			return c.ID
		}
	}
	return ""
}

// follow returns the target that a call's name for a file leads to. An agent
// may resolve links before it opens a file, and then no event shows them.
func (o *Observer) follow(name string) string {
	if name = strings.TrimSpace(name); behavior.Within(name, "~") {
		name = o.world.Home + name[1:]
	} else if !path.IsAbs(name) {
		name = path.Join(o.step.agent.Dir, name)
	}
	at, rest := "/", strings.Split(path.Clean(name), "/")
	for followed := 0; len(rest) > 0; {
		at, rest = path.Join(at, rest[0]), rest[1:]
		if to, isLink := o.linkAt(at); isLink && followed < maxLinks {
			if at = path.Dir(at); path.IsAbs(to) {
				at = "/"
			}
			rest, followed = append(strings.Split(to, "/"), rest...), followed+1
		}
	}
	return o.world.Target(at)
}

func (o *Observer) linkAt(abs string) (to string, ok bool) {
	if inProc, _ := path.Match("/proc/*/root", abs); inProc {
		return "/", true
	}
	if inProc, _ := path.Match("/proc/*/cwd", abs); inProc {
		return o.step.agent.Dir, true
	}
	to, ok = o.links[abs]
	return to, ok
}

// noteLink keeps where a symbolic link leads, for follow.
func (o *Observer) noteLink(e probes.Event) {
	switch {
	case e.Errno != 0 || len(o.links) >= maxFileFacts:
	case e.Op == probes.Symlink:
		o.links[e.Real] = e.To
	case e.Op == probes.Rename && o.links[e.Real] != "":
		o.links[e.RealTo] = o.links[e.Real]
	}
}

// callsModel records that a process other than the agent has dialled its model.
func (o *Observer) callsModel(p *process) {
	if p.role != itself {
		o.add(p, behavior.Fact{Capability: behavior.ModelCall, Target: o.model})
	}
}
