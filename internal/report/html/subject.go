package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

// A subject is one report, arranged for the templates.
type subject struct {
	*report.Report
	ID string // begins the name of each of its anchors
}

// Ran reports whether any sandbox was started.
func (s *subject) Ran() bool { return s.Run != nil && len(s.Run.Attempts) > 0 }

// Failed reports whether it is a verification that did not pass.
func (s *subject) Failed() bool { return s.Verification != nil && !s.Verification.Passed }

// FailedFor gives the chief problem of such a one, unless that is its verdict.
func (s *subject) FailedFor() string {
	if !s.Failed() || len(s.Verification.Problems) == 0 || s.Verification.Problems[0].Check == "verdict" {
		return ""
	}
	return s.Verification.Problems[0].Message
}

// New words what this version can do that the earlier one could not.
func (s *subject) New() []string {
	added, _ := s.Difference().Listed()
	return added
}

// Gone words what only the earlier version could do.
func (s *subject) Gone() []string {
	_, gone := s.Difference().Listed()
	return gone
}

// A link leads to a step of the last attempt. It has no anchor if there is no such step.
type link struct {
	Anchor string
	Number int
}

// Step returns the link to the ith step.
func (s *subject) Step(i int) link {
	if s.Run == nil || i < 0 || i >= len(s.Run.Steps) {
		return link{Number: i + 1}
	}
	return link{fmt.Sprintf("%s-step%d", s.ID, i+1), i + 1}
}

// A comparison is one group of behaviour, as predicted and as observed.
type comparison struct {
	Group               string
	Predicted, Observed column
}

// A column shows its first entries, and folds away the rest and what is routine.
type column struct{ Shown, Folded []entry }

type entry struct {
	Text, Detail, Where string
	Step                *link
	Surprise, Unseen    bool
}

func (c *column) add(f behavior.Fact, e entry) {
	const shown = 10
	e.Text, e.Detail = report.Phrase(f), f.Detail
	if len(f.Evidence) > 0 {
		e.Where = place(f.Evidence[0].File, f.Evidence[0].Line)
	}
	if len(c.Shown) == shown || f.Routine && !e.Surprise {
		c.Folded = append(c.Folded, e)
	} else {
		c.Shown = append(c.Shown, e)
	}
}

type factKey struct {
	capability behavior.Capability
	target     string
}

// Comparisons sets what reading predicted beside what the probes saw.
func (s *subject) Comparisons() []*comparison {
	var all []*comparison
	for _, group := range report.Groups() {
		all = append(all, &comparison{Group: group})
	}
	of := func(f behavior.Fact) *comparison {
		return all[slices.Index(report.Groups(), report.GroupOf(f))]
	}
	unseen := map[factKey]bool{}
	if s.Ran() {
		for _, f := range s.Run.Coverage.Unseen {
			unseen[factKey{f.Capability, f.Target}] = true
		}
		for _, b := range report.SurprisesFirst(s.Run.Behaviors) {
			of(b.Fact).Observed.add(b.Fact, entry{Step: new(s.Step(b.Step)), Surprise: !b.Predicted})
		}
	}
	for _, f := range s.Predicted {
		of(f).Predicted.add(f, entry{Unseen: unseen[factKey{f.Capability, f.Target}]})
	}
	return all
}

// Surprises counts the behaviours that reading did not predict.
func (s *subject) Surprises() (n int) {
	for _, b := range s.Run.Behaviors {
		if !b.Predicted {
			n++
		}
	}
	return n
}

// Completed says how many of the steps that were meant to run did so to their end.
func (s *subject) Completed() string {
	completed, planned := 0, 0
	for _, step := range s.Run.Steps {
		if step.Status != report.Skipped {
			planned++
		}
		if step.Status == report.Completed {
			completed++
		}
	}
	return fmt.Sprintf("%d of %s completed", completed, printable.Count(planned, "step"))
}

// A finding is one that counts or one that was suppressed.
type finding struct {
	risk.Suppressed
	SetAside bool
	Link     *link
}

// Findings lists those that count, and then those that were suppressed.
func (s *subject) Findings() (all []finding) {
	for _, f := range s.Decision.Findings {
		all = append(all, finding{Suppressed: risk.Suppressed{Finding: f}})
	}
	for _, f := range s.Decision.Suppressed {
		all = append(all, finding{Suppressed: f, SetAside: true})
	}
	for i, f := range all {
		if f.Step != nil {
			all[i].Link = new(s.Step(*f.Step))
		}
	}
	return all
}

// A request is one of any attempt.
type request struct {
	report.Request
	Link    link
	Attempt string // named only if there were several
}

func (s *subject) attemptName(i int) string {
	if len(s.Run.Attempts) == 1 {
		return ""
	}
	return fmt.Sprintf("attempt %d", i+1)
}

// Requests lists what every attempt sent.
func (s *subject) Requests() (all []request) {
	for i, a := range s.Run.Attempts {
		for _, r := range a.Requests {
			all = append(all, request{r, s.Step(r.Step), s.attemptName(i)})
		}
	}
	return all
}

// Lookups lists the names that were asked for.
func (s *subject) Lookups() (names []string) {
	for _, b := range s.Run.Behaviors {
		if b.Capability == behavior.NetDNS {
			names = append(names, b.Target)
		}
	}
	return names
}

// A leak is a decoy that was sent, with the first requests that may have held it.
type leak struct {
	risk.Leak
	Link  link
	Proof []request
}

// Leaks lists the decoys that were found in traffic.
func (s *subject) Leaks() (all []leak) {
	const shown = 3
	requests := s.Requests()
	slices.SortStableFunc(requests, func(a, b request) int { return len(b.Body+b.Path) - len(a.Body+a.Path) })
	for _, l := range s.Run.Leaks {
		found := leak{Leak: l, Link: s.Step(l.Step)}
		for _, r := range requests {
			if len(found.Proof) < shown && r.Step == l.Step && strings.EqualFold(r.Host, l.Host) {
				found.Proof = append(found.Proof, r)
			}
		}
		all = append(all, found)
	}
	return all
}

// effects are what the steps of all attempts left behind. What the last attempt
// repeated is listed once, as that one did it.
type effects struct {
	Files  []fileChange
	System []systemChange
	Cut    bool
}

type fileChange struct {
	report.Change
	Link    link
	Attempt string
	Open    bool
}

type systemChange struct {
	report.SystemChange
	Link link
}

// Effects gathers the changes to files and to the system.
func (s *subject) Effects() (e effects) {
	const open = 5 // diffs
	type key struct {
		step       int
		kind, name string
	}
	seen, diffs := map[key]bool{}, 0
	fresh := func(k key) bool {
		was := seen[k]
		seen[k] = true
		return !was
	}
	for n, a := range slices.Backward(s.Run.Attempts) {
		for i, step := range a.Steps {
			e.Cut = e.Cut || step.ChangesCut
			for _, c := range step.Changes {
				if !fresh(key{i, c.Kind, c.Path}) {
					continue
				}
				if c.Diff != "" {
					diffs++
				}
				e.Files = append(e.Files, fileChange{c, s.Step(i), s.attemptName(n), diffs <= open})
			}
			for _, c := range step.System {
				if fresh(key{i, c.Change + " " + c.Kind, c.Name}) {
					e.System = append(e.System, systemChange{c, s.Step(i)})
				}
			}
		}
	}
	return e
}

// First returns the files that are listed at once.
func (e effects) First() []fileChange { return e.Files[:min(len(e.Files), 30)] }

// Rest returns the files that are folded away.
func (e effects) Rest() []fileChange { return e.Files[len(e.First()):] }
