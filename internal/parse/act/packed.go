package act

import "github.com/skilltest/skilltest/behavior"

// HardCoded is a credential written into one of the skill's files. Its target
// is the kind of credential, never the value. Only rules and views ask for it.
const HardCoded behavior.Capability = "text.secret"

// Labels of what is packed, compiled or written into a file.
const (
	Encoded   Label = "encoded"   // found by decoding or decompressing
	Archived  Label = "archived"  // found in an archive or an Office file
	Unpacked  Label = "unpacked"  // opaque code that was itself encoded or archived
	Shadowing Label = "shadowing" // bytecode that does not match the source beside it
	Orphan    Label = "orphan"    // Python bytecode with no source
	Cached    Label = "cached"    // bytecode that agrees with the source beside it
	Issued    Label = "issued"    // a hard-coded credential in the format of a known issuer
)
