package act

import "github.com/skilltest/skilltest/behavior"

// HardCoded is a credential written into one of the skill's files. Its target
// is the kind of credential, never the value. Only rules and views ask for it.
const HardCoded behavior.Capability = "text.secret"
