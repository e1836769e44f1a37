// Package skill finds agent skills and reads each into an immutable snapshot.
//
// A skill is read once. Whatever assesses, runs or installs it afterwards uses
// the bytes of the [Snapshot], so the folder cannot change between the check
// and the use. The folder is taken to be hostile: links are recorded and never
// followed, reading is bounded by [Limits], and nothing in it changes how it
// is read.
//
// [Discover] and [Load] read from a disk, and [FromFS] from anywhere else.
package skill

// A Kind says what a snapshot is of.
type Kind string

// The kinds.
const (
	KindSkill  Kind = "skill"  // a folder with a SKILL.md
	KindPlugin Kind = "plugin" // a plugin or extension, with all its skills
	// KindSettings is what an agent's own settings run in one home or project. See [Settings].
	KindSettings Kind = "settings"
)

// An Origin says where a skill came from.
type Origin string

// The origins.
const (
	Local   Origin = "local"
	Remote  Origin = "remote"
	Archive Origin = "archive"
)

// Trust is the user's word on a skill, which overrides its origin.
type Trust int

// The degrees of trust.
const (
	ByOrigin Trust = iota
	Trusted
	Untrusted
)

// Trusted reports whether a skill of this origin is taken as the user's own.
// Without the user's word, only a local folder is.
func (o Origin) Trusted(t Trust) bool {
	return t == Trusted || t == ByOrigin && o == Local
}
