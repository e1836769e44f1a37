// Package report holds the one shape in which skilltest answers, and renders
// it. A renderer only renders: all that it shows is in the Report.
//
// The JSON form is a promise to other programs. docs/report.schema.json
// describes it; fields may be added, and never changed or removed.
package report

import (
	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// Schema names the format and its version.
const Schema = "skilltest.report/v1"

// A Report is the answer about one skill or plugin.
type Report struct {
	Schema  string       `json:"schema"`
	Command string       `json:"command"`
	Kind    skill.Kind   `json:"kind"`
	Skill   string       `json:"skill"`
	Digest  string       `json:"digest"`
	Origin  skill.Origin `json:"origin"`
	Trusted bool         `json:"trusted"`
	Dir     string       `json:"skillDir"`
	// Plugin is the folder of the enclosing plugin, if that has hooks or
	// servers. They are a subject of their own and are not scored here.
	Plugin string `json:"plugin,omitempty"`

	Files        []string `json:"scanFiles"`
	NotRead      []string `json:"notRead"`
	Unverifiable []string `json:"unverifiableReasons"`
	Depth        Depth    `json:"depth"`
	Strict       bool     `json:"strict"`

	Decision  risk.Decision   `json:"decision"`
	Isolation risk.Isolation  `json:"isolation"`
	Predicted []behavior.Fact `json:"predicted"`

	Run *Run `json:"run,omitempty"`

	Views risk.Views `json:"views"`
}

// A Depth says how much of a skill was read.
type Depth string

// The depths.
const (
	Full  Depth = "full"
	Quick Depth = "quick"
)

// An Outcome says what a run added to reading.
type Outcome string

// The outcomes. A run has the first of them that holds.
const (
	Incomplete   Outcome = "incomplete"
	Escalated    Outcome = "escalated"
	NothingToRun Outcome = "nothing-to-run"
	Partial      Outcome = "partial"
	Confirmed    Outcome = "confirmed"
)

// A Run is what happened in the sandboxes. Its Attempt is the last one, but
// with the behaviours of them all, as the scores are.
type Run struct {
	Attempt
	Outcome Outcome `json:"outcome"`
	// Overridden is set when the user accepted a sandbox below the recommended one.
	Overridden bool      `json:"overridden"`
	Before     Before    `json:"before"`
	Coverage   Coverage  `json:"coverage"`
	Attempts   []Attempt `json:"attempts"`
	Saved      string    `json:"saved,omitempty"` // the path of this report
}

// Before is the judgement from reading alone.
type Before struct {
	Level     risk.Level `json:"level"`
	Isolation risk.Tier  `json:"isolation"`
}

// Coverage counts the skill's entry scripts, and those that ran to their end.
type Coverage struct {
	Scripts   int `json:"scripts"`
	Exercised int `json:"exercised"`
}

// An Attempt is one pass through the steps, in one sandbox.
type Attempt struct {
	Sandbox    string          `json:"sandbox"`
	Why        string          `json:"why,omitempty"` // what the attempt before it showed, to call for this one
	Probe      string          `json:"probe"`
	Reduced    bool            `json:"reduced,omitempty"` // the sandbox could not observe the network
	LostEvents int             `json:"lostEvents"`
	Millis     int64           `json:"durationMs"`
	Notices    []string        `json:"notices"`
	Steps      []Step          `json:"steps"`
	Behaviors  []risk.Behavior `json:"behaviors"`
	Kept       string          `json:"kept,omitempty"` // the folder that --keep filled
}

// A Status says how a step ended.
type Status string

// The statuses.
const (
	Completed    Status = "completed"
	NeedsNetwork Status = "needs-network"
	Failed       Status = "failed"
	Timeout      Status = "timeout"
	Unsupported  Status = "unsupported"
	Skipped      Status = "skipped"
)

// A Step is one command of the skill, and what came of it.
type Step struct {
	Kind    string `json:"kind"`
	Command string `json:"command"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Script  string `json:"script,omitempty"` // the skill's script that it exercises

	Status    Status `json:"status"`
	Reason    string `json:"reason,omitempty"` // why it did not complete
	ExitCode  *int   `json:"exitCode"`         // nil if it never started
	Millis    int64  `json:"durationMs"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	OutputCut bool   `json:"outputCut,omitempty"` // there was more than is kept

	Changes    []Change       `json:"changes,omitempty"`
	ChangesCut bool           `json:"changesCut,omitempty"` // there may be more than are listed
	System     []SystemChange `json:"systemChanges,omitempty"`
	Left       []string       `json:"leftRunning,omitempty"` // command lines
}

// A Change is a file that a step created, modified or deleted.
type Change struct {
	Path string `json:"path"`
	Kind string `json:"kind"`
	Size int64  `json:"size"`
}

// A SystemChange is what a step did to the system of a sandbox that allows sudo.
type SystemChange struct {
	Kind   string `json:"kind"` // package, user, group, service, scheduled job, module or file
	Name   string `json:"name"`
	Change string `json:"change"`
}
