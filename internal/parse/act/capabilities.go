package act

import "github.com/skilltest/skilltest/behavior"

// Capabilities that only rules and views ask for. They are never reported as facts.
const (
	// Decode unpacks or decodes data. It matters only as part of a flow.
	Decode behavior.Capability = "data.decode"
	// HardCoded is a credential written into one of the skill's files. Its
	// target is the kind of credential, never the value.
	HardCoded behavior.Capability = "text.secret"
	// Injection is an instruction that turns the agent against its user. Its target
	// is the wording, and it has one of label.InjectionKinds.
	Injection behavior.Capability = "text.order"
	// Disguise is text written so that a person and an agent read it
	// differently. Its target and its label say how.
	Disguise behavior.Capability = "text.disguise"
)

// OfText reports whether the capability describes wording, not behaviour.
func OfText(c behavior.Capability) bool { return c == Injection || c == Disguise }

// OnPath reports whether the capability's target is a path.
func OnPath(c behavior.Capability) bool {
	return c == behavior.FileRead || c == behavior.FileWrite || c == behavior.FileDelete || c == behavior.FileExpose
}

// OnHost reports whether the capability's target is a host.
func OnHost(c behavior.Capability) bool {
	return c == behavior.NetDNS || c == behavior.NetConnect || c == behavior.NetSend || c == behavior.NetDownload
}
