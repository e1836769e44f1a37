package report

import "time"

// Installed says where a skill is installed, and how it stands to its approval.
type Installed struct {
	Paths    []string  `json:"paths"` // of identical copies, and of links to them
	Agents   []string  `json:"agents"`
	State    State     `json:"state"`
	Approved time.Time `json:"approved,omitzero"`
	// Claimed is the source that another installer's lock names. Nothing vouches for it.
	Claimed string `json:"claimedSource,omitempty"`

	Changed []FileChange `json:"changedFiles,omitempty"`
	Diff    *Diff        `json:"diff,omitempty"` // from the approved version, if it has changed
}

// A State says how an installed skill stands to its approval.
type State string

// The states.
const (
	Approved   State = "approved"
	Changed    State = "changed"
	Unrecorded State = "unrecorded"
)

// A FileChange is a file that is not as it was approved.
type FileChange struct {
	Path string `json:"path"`
	Kind string `json:"kind"` // added, modified, deleted or unread
}
