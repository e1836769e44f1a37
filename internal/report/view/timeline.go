package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/report"
)

// A Timeline is a step's process tree, with what each process did and when.
type Timeline struct {
	Events    []Event // depth first
	Span      int64   // milliseconds from the first event to the last
	Surprises int     // events that were not predicted
	Note      string  // says so if events were left out
}

// An Event is a process, or something that one did.
type Event struct {
	Depth    int
	Text     string
	Surprise bool
	At       int64

	// Only a process has the rest.
	Process bool
	PID     int
	Exec    bool // its parent replaced itself with this program
	End     int64
}

type eventNode struct {
	Event
	children []*eventNode
}

// timeline returns the timeline of a step that has one.
func timeline(a report.Attempt, step int) *Timeline {
	t := &Timeline{Note: when(a.Steps[step].Timeline.Cut, "There was more than the timeline holds. The verdict rests on all of it.")}
	t.flatten(eventTree(a, step), 0)
	return t
}

// eventTree puts each process, behaviour and request of a step below its process.
// Only a process that is listed earlier can be a parent, so there is no cycle.
func eventTree(a report.Attempt, step int) []*eventNode {
	unpredicted := map[factKey]bool{}
	for _, b := range a.Behaviors {
		unpredicted[factKey{b.Capability, b.Target}] = !b.Predicted
	}
	var root eventNode
	var processes []*eventNode
	add := func(parent *int, e Event) *eventNode {
		above := &root
		if parent != nil && 0 <= *parent && *parent < len(processes) {
			above = processes[*parent]
		}
		e.Exec = e.Process && above.Process && above.PID == e.PID
		node := &eventNode{Event: e}
		above.children = append(above.children, node)
		return node
	}
	t := a.Steps[step].Timeline
	for _, p := range t.Processes {
		program, _, _ := strings.Cut(p.Command, " ")
		processes = append(processes, add(p.Parent, Event{
			Text: cmp.Or(p.Command, "(fork)"), Process: true, PID: p.PID, At: p.Start, End: max(p.Start, p.End),
			Surprise: unpredicted[factKey{behavior.ProcessExec, path.Base(program)}],
		}))
	}
	for _, m := range t.Moments {
		text := phrase(behavior.Fact{Capability: m.Capability, Target: m.Target})
		add(m.Process, Event{Text: text, At: m.At, Surprise: unpredicted[factKey{m.Capability, m.Target}]})
	}
	for _, r := range a.Requests {
		if r.Step != step {
			continue
		}
		var sender *int
		for i, p := range processes {
			if r.Process != nil && p.PID == r.Process.PID && (sender == nil || p.At <= r.At) {
				sender = &i
			}
		}
		add(sender, Event{Text: FirstLine(cmp.Or(r.Method, r.Protocol) + " " + r.Host + r.Path), At: r.At})
	}
	return root.children
}

func (t *Timeline) flatten(nodes []*eventNode, depth int) {
	slices.SortStableFunc(nodes, func(a, b *eventNode) int {
		// What a process did in its last instant comes before the program that it became.
		if a.Exec != b.Exec {
			if a.Exec {
				return 1
			}
			return -1
		}
		return cmp.Compare(a.At, b.At)
	})
	for _, n := range nodes {
		n.Depth = depth
		t.Events, t.Span = append(t.Events, n.Event), max(t.Span, n.At, n.End)
		if n.Surprise {
			t.Surprises++
		}
		t.flatten(n.children, depth+1)
	}
}
