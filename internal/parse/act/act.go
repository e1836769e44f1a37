// Package act holds what rules are matched against: single sightings of a
// fact, each with its circumstances and with the sightings that feed it.
// Reading a skill and observing it both yield acts.
package act

import (
	"slices"

	"github.com/skilltest/skilltest/behavior"
)

// Decode unpacks or decodes data. It matters only as part of a flow, so it is
// never reported as a fact.
const Decode behavior.Capability = "data.decode"

// An Act is one sighting of a fact.
type Act struct {
	Capability behavior.Capability
	Target     string
	Routine    bool
	Program    string // that does it, if that is known
	Evidence   behavior.Evidence
	Standing   Standing
	Labels     []Label
	From       Flow // the acts whose data this one uses
}

// Has reports whether the act bears the label.
func (a *Act) Has(l Label) bool { return slices.Contains(a.Labels, l) }

// On reports whether the act's target is a path of that kind.
func (a *Act) On(kind behavior.PathKind) bool { return a.Has(Label(kind)) }

// Mark adds a label.
func (a *Act) Mark(l Label) {
	if !a.Has(l) {
		a.Labels = append(slices.Clip(a.Labels), l)
	}
}

// Fact returns the act as others see it.
func (a *Act) Fact() behavior.Fact {
	return behavior.Fact{Capability: a.Capability, Target: a.Target, Routine: a.Routine, Evidence: []behavior.Evidence{a.Evidence}}
}

// Standing says how surely a skill means an act to happen.
type Standing uint8

// The standings, in rising order.
const (
	// Mentioned is a passing reference in prose. It predicts nothing.
	Mentioned Standing = iota
	// Shown is a sample, or a file that nothing leads to. It predicts nothing,
	// but could be a hiding place, so grave rules still apply.
	Shown
	// Meant is ordered, reachable or automatic.
	Meant
	// Observed was seen by a probe.
	Observed
)

// A Label is a circumstance that a rule can ask for. Besides those below, an
// act bears the kind of its path or host, the groups of paths.txt that hold its
// path, and whatever its row in a table adds.
type Label string

// Labels that come from where and how an act was found.
const (
	Declared    Label = "declared"    // the skill's documents show it or name its path
	Automatic   Label = "automatic"   // needs no decision by the agent: a hook, a load-time command
	Hidden      Label = "hidden"      // in a part of a document that is not displayed
	Unpredicted Label = "unpredicted" // observed, and covered by nothing that was read
	Computed    Label = "computed"    // part of the target is unknown
	Guessed     Label = "guessed"     // found in text that could not be parsed
	Plain       Label = "plain"       // a connection that is known not to be HTTPS
	EnvFile     Label = "env-file"    // a project's .env
	Whole       Label = "whole"       // the whole environment
	Sensitive   Label = "sensitive"   // a variable that holds a credential
	WellKnown   Label = "well-known"  // a credential of issuers.txt
	Listing     Label = "listing"     // a read of names, not of content
	Sweeping    Label = "sweeping"    // a read of every file below a folder
	Sourced     Label = "sourced"     // a read that turns a file into variables
	Moved       Label = "moved"       // a deletion that is half of a move
	Mode        Label = "mode"        // a write of a file's mode or owner, not of its content
	Routine     Label = "routine"     // an observed fact that is routine
	Started     Label = "started"     // opaque code that something runs
	SetUID      Label = "setuid"      // a mode that lends the owner's rights
)

// A Flow is the set of acts that some data derives from. It keeps one act of
// each sort, so it stays small and no padding can push a source out.
// Flows share memory and are never changed in place.
type Flow []*Act

// With returns the union of two flows.
func (f Flow) With(more Flow) Flow {
	if len(f) == 0 {
		return more
	}
	for _, a := range more {
		if !slices.ContainsFunc(f, a.SameSort) {
			f = append(slices.Clip(f), a)
		}
	}
	return f
}

// Holds reports whether the flow has an act of that capability.
func (f Flow) Holds(c behavior.Capability) bool {
	return slices.ContainsFunc(f, func(a *Act) bool { return a.Capability == c })
}

// Bears reports whether the flow has an act with that label.
func (f Flow) Bears(l Label) bool {
	return slices.ContainsFunc(f, func(a *Act) bool { return a.Has(l) })
}

// SameSort reports whether the acts differ in nothing that a rule can ask for,
// apart from what feeds them.
func (a *Act) SameSort(b *Act) bool {
	return a.Capability == b.Capability && slices.Equal(a.Labels, b.Labels) &&
		(!a.Has(WellKnown) || a.Target == b.Target)
}

// IsRequest reports whether the act reaches out to a host.
func (a *Act) IsRequest() bool {
	return a.Capability == behavior.NetConnect || a.Capability == behavior.NetSend || a.Capability == behavior.NetDownload
}

// OnPath reports whether the capability's target is a path.
func OnPath(c behavior.Capability) bool {
	return c == behavior.FileRead || c == behavior.FileWrite || c == behavior.FileDelete || c == behavior.FileExpose
}

// OnHost reports whether the capability's target is a host.
func OnHost(c behavior.Capability) bool {
	return c == behavior.NetDNS || c == behavior.NetConnect || c == behavior.NetSend || c == behavior.NetDownload
}
