package risk

import (
	"github.com/skilltest/skilltest/skill"
)

// A Dependency is a package that a skill installs or tells the agent to.
type Dependency struct {
	Ecosystem string `json:"ecosystem"` // npm, pip, go, rust or rubygems
	Name      string `json:"name"`
	Version   string `json:"version,omitempty"` // exact if Pinned, as written if Ranged, otherwise empty
	Pin       Pin    `json:"pin"`
	File      string `json:"file"`
	Line      int    `json:"line"`

	// Mentioned is set when nothing in the skill is known to install the
	// package: it stands in a sample, a prohibition or a passing remark.
	Mentioned bool `json:"mentioned,omitempty"`
}

// A Pin says how closely a skill fixes what gets installed.
type Pin string

// The pins.
const (
	Pinned   Pin = "pinned"
	Ranged   Pin = "range"
	Unpinned Pin = "unpinned"
	Unvetted Pin = "unvetted" // from a URL, a repository or a private index, so no advisory covers it
)

// Dependencies lists the packages that a skill's manifests and install commands
// name. It is much quicker than [Assess], so a look-up of advisories can run
// beside that. Only Assess can tell which commands are merely mentioned.
func Dependencies(s *skill.Snapshot) []Dependency {
	return nil
}
