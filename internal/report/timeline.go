package report

import "github.com/skilltest/skilltest/behavior"

// A Timeline is what a step started and did, and when. Its times are in
// milliseconds from the step's first event, by when the host heard of each.
type Timeline struct {
	Processes []Process `json:"processes"` // a parent comes before its children
	Moments   []Moment  `json:"moments,omitempty"`
	Cut       bool      `json:"cut,omitempty"` // there were more of either than are listed
}

// A Process is one program in one process. A process that goes on to another
// program is listed again, as a child of itself.
type Process struct {
	PID     int    `json:"pid"`
	Parent  *int   `json:"parent,omitempty"`  // an index into Processes
	Command string `json:"command,omitempty"` // its start; empty for a fork that ran no program
	Start   int64  `json:"startMs"`
	End     int64  `json:"endMs"`
}

// A Moment is the first time in a step that a behaviour was seen.
type Moment struct {
	At         int64               `json:"atMs"`
	Process    *int                `json:"process,omitempty"` // an index into Processes
	Capability behavior.Capability `json:"capability"`
	Target     string              `json:"target"`
}
