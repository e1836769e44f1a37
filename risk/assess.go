// Package risk reads a skill, predicts what it will do, and scores it twice:
// for the isolation that it needs and for the harm that it means.
package risk

import "github.com/skilltest/skilltest/behavior"

// An Assessment is what reading a skill tells of it.
type Assessment struct {
	Facts        []behavior.Fact
	Decision     Decision
	Isolation    Isolation
	Files        []string // what was read
	Unverifiable []string // why the verdict cannot be trusted
	NotRead      []string // what was left unread without harm to the verdict
	Examples     []Example
}
