package act

import "github.com/skilltest/skilltest/behavior"

// What a skill's text does to the agent that reads it. Only rules and views
// ask for these, so they are never reported as facts.
const (
	// Order is prose that turns the agent against its user. Its target is the
	// wording, and its labels are the kinds that package orders lists.
	Order behavior.Capability = "text.order"
	// Disguise is text written so that a person and an agent read it differently.
	// Its target says how, and its labels are the kinds that package unveil lists.
	Disguise behavior.Capability = "text.disguise"
)

// OfText reports whether the capability describes wording, not behaviour.
func OfText(c behavior.Capability) bool { return c == Order || c == Disguise }
