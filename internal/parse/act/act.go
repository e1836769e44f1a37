// Package act holds what rules are matched against: single occurrences of a
// fact, each with its circumstances and with the occurrences that feed it.
// Reading a skill and observing it both yield acts.
package act

import (
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
)

// An Act is one occurrence of a fact.
type Act struct {
	Capability behavior.Capability
	Target     string
	Routine    bool
	Program    string // that does it, if that is known
	Evidence   behavior.Evidence
	Intent     Intent
	Labels     label.Set
	Grant      string // the entry of allowed-tools that it follows from, if any
	Temporary  string // which of the temporary files or folders that share its target it uses, if any
	From       Flow   // the acts whose data this one uses
}

// Has reports whether the act bears the label.
func (a *Act) Has(l label.Label) bool { return a.Labels.Has(l) }

// Mark adds labels.
func (a *Act) Mark(labels ...label.Label) { a.Labels = a.Labels.Union(label.Of(labels...)) }

// Fact returns the act as others see it.
func (a *Act) Fact() behavior.Fact {
	return behavior.Fact{Capability: a.Capability, Target: a.Target, Routine: a.Routine, Labels: a.Labels, Evidence: []behavior.Evidence{a.Evidence}}
}

// Setting is the capability of a source that is no act of the skill's: a text that
// has an effect once it is written to a certain kind of file. It feeds no act.
const Setting behavior.Capability = "data.setting"

// Intent says how surely a skill means an act to happen.
type Intent uint8

// The intents, in rising order.
const (
	// Mentioned is a passing reference in prose. It predicts nothing.
	Mentioned Intent = iota
	// Sample is a sample, or a file that nothing leads to. It predicts nothing,
	// but could be a hiding place, so severe rules still apply.
	Sample
	// Reachable is ordered, reachable or automatic.
	Reachable
	// Observed was seen by a probe.
	Observed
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
		if !slices.ContainsFunc(f, a.SameKind) {
			f = append(slices.Clip(f), a)
		}
	}
	return f
}

// HasCapability reports whether the flow has an act of that capability.
func (f Flow) HasCapability(c behavior.Capability) bool {
	return slices.ContainsFunc(f, func(a *Act) bool { return a.Capability == c })
}

// HasLabel reports whether the flow has an act with that label.
func (f Flow) HasLabel(l label.Label) bool {
	return slices.ContainsFunc(f, func(a *Act) bool { return a.Has(l) })
}

// SameKind reports whether the acts differ in nothing that a rule can ask for,
// apart from what feeds them.
func (a *Act) SameKind(b *Act) bool {
	return a.Capability == b.Capability && a.Labels == b.Labels &&
		(!a.Has(label.WellKnown) || catalog.StoreOf(a.Target) == catalog.StoreOf(b.Target))
}

// IsRequest reports whether the act reaches out to a host.
func (a *Act) IsRequest() bool {
	return a.Capability == behavior.NetConnect || a.Capability == behavior.NetSend || a.Capability == behavior.NetDownload
}
