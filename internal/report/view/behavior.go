package view

import (
	"fmt"
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/risk"
)

// groups are the rows of the table of behaviour, in order.
var groups = []string{"files", "network", "programs", "system"}

// phrases gives each capability its group and verb. One that is not listed goes
// under "system" by its own name.
var phrases = map[behavior.Capability]struct{ group, verb string }{
	behavior.FileRead:       {"files", "read"},
	behavior.FileWrite:      {"files", "write"},
	behavior.FileDelete:     {"files", "delete"},
	behavior.FileExpose:     {"files", "expose"},
	behavior.SelfUpdate:     {"files", "rewrite"},
	behavior.EnvRead:        {"files", "read variable"},
	behavior.Capture:        {"system", "capture"},
	behavior.Grant:          {"programs", "granted"},
	behavior.Exposure:       {"files", "show the model"},
	behavior.ModelCall:      {"network", "call the model at"},
	behavior.NetDNS:         {"network", "look up"},
	behavior.NetConnect:     {"network", "connect"},
	behavior.NetSend:        {"network", "send to"},
	behavior.NetDownload:    {"network", "download"},
	behavior.NetListen:      {"network", "listen"},
	behavior.NetRaw:         {"network", "raw socket"},
	behavior.Database:       {"network", "database"},
	behavior.ProcessExec:    {"programs", "run"},
	behavior.CodeEval:       {"programs", "evaluate by"},
	behavior.CodeOpaque:     {"programs", "unreadable"},
	behavior.PackageInstall: {"programs", "install"},
	behavior.GitChange:      {"programs", "git"},
	behavior.PackageSystem:  {"system", "install"},
	behavior.Privilege:      {"system", "privilege:"},
	behavior.Service:        {"system", "service:"},
	behavior.Schedule:       {"system", "schedule:"},
	behavior.Users:          {"system", "users:"},
	behavior.Modules:        {"system", "modules:"},
	behavior.Container:      {"system", "container:"},
	behavior.Disk:           {"system", "disk:"},
	behavior.Evade:          {"system", "evade probe:"},
}

// describe returns the group of a fact and its phrase, such as "read ./notes.md".
func describe(f behavior.Fact) (group, text string) {
	p, ok := phrases[f.Capability]
	if !ok {
		p.group, p.verb = "system", string(f.Capability)
	}
	text = p.verb + " " + f.Target
	if f.Target == behavior.Any {
		text = p.verb + " (not known)"
	}
	return p.group, text + when(f.Refused, " (failed)")
}

func phrase(f behavior.Fact) string {
	_, text := describe(f)
	return text
}

func isSecret(f behavior.Fact) bool { return behavior.KindOfPath(f.Target) == behavior.Secret }

// A factKey identifies a fact apart from its evidence.
type factKey struct {
	capability behavior.Capability
	target     string
}

// behavior sets what reading predicted beside what the probes observed.
func (b builder) behavior() Section {
	s := Section{ID: "behaviour", Title: "Predicted behaviour", Evidence: true}
	predicted, observed := map[string][]Entry{}, map[string][]Entry{}
	unseen, surprises := map[factKey]bool{}, 0
	if b.ran() {
		for _, f := range b.r.Run.Coverage.Unseen {
			unseen[factKey{f.Capability, f.Target}] = true
		}
		for _, seen := range surprisesFirst(b.r.Run.Behaviors) {
			group, e := b.entry(seen.Fact)
			if e.Surprise = !seen.Predicted; e.Surprise {
				e.Routine = false
				surprises++
			}
			if b.complete() {
				e.Place = Place{Step: seen.Step + 1}
			}
			observed[group] = append(observed[group], e)
		}
		s.Title, s.Note = "Predicted and observed", "reading predicted all that was seen"
		if surprises > 0 {
			s.Note = fmt.Sprintf("%d not predicted", surprises)
		}
	}
	for _, f := range b.r.Predicted {
		group, e := b.entry(f)
		e.Unseen = unseen[factKey{f.Capability, f.Target}]
		predicted[group] = append(predicted[group], e)
	}

	c := Comparison{Ran: b.ran()}
	for _, name := range groups {
		g := Group{name, b.column(predicted[name]), b.column(observed[name])}
		if b.complete() || len(g.Predicted.Entries)+len(g.Observed.Entries) > 0 {
			c.Groups = append(c.Groups, g)
		}
	}
	s.Blocks = []Block{c}
	return s
}

func (b builder) entry(f behavior.Fact) (group string, e Entry) {
	group, e.Text = describe(f)
	e.Routine, e.Detail = f.Routine, when(b.complete(), f.Detail)
	if b.complete() && len(f.Evidence) > 0 {
		e.Place = Place{File: f.Evidence[0].File, Line: f.Evidence[0].Line}
	}
	return group, e
}

func (b builder) column(entries []Entry) (c Column) {
	if b.brief() {
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Routine })
	}
	c.Entries, c.More = limit(b.Options, entries, 3)
	return c
}

// surprisesFirst orders behaviours so that a cut list keeps what matters:
// unpredicted use of a secret, then the rest that was not predicted.
func surprisesFirst(all []risk.Behavior) []risk.Behavior {
	rank := func(b risk.Behavior) int {
		switch {
		case b.Predicted:
			return 2
		case isSecret(b.Fact):
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b risk.Behavior) int { return rank(a) - rank(b) })
}
