package html

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

// A step is one of an attempt, with its timeline laid out.
type step struct {
	report.Step
	link
	Surprises int
	Open      bool
	Rows      []row
	Span      int64 // of the timeline, in milliseconds
}

// A row of a timeline is a process, or something that one did.
type row struct {
	Depth    int
	Text     string
	PID      int
	Process  bool
	Again    bool // the process above went on to this program
	Surprise bool
	At, End  int64
	X, Width string

	below []*row
}

// Steps lays out the steps of the last attempt, which links lead to.
func (s *subject) Steps() []step {
	own := s.Run.Attempt
	if s.Ran() {
		own.Behaviors = s.Run.Attempts[len(s.Run.Attempts)-1].Behaviors // the run's are those of all attempts
	}
	steps := s.StepsOf(own)
	for i := range steps {
		steps[i].link = s.Step(i)
		troubled := steps[i].ExitCode != nil && steps[i].Status != report.Completed
		steps[i].Open = len(steps) <= 3 || steps[i].Surprises > 0 || troubled && len(steps) <= 10 ||
			slices.ContainsFunc(s.Run.Leaks, func(l risk.Leak) bool { return l.Step == i })
	}
	return steps
}

// Earlier returns the attempts before the last.
func (s *subject) Earlier() []report.Attempt { return s.Run.Attempts[:max(len(s.Run.Attempts)-1, 0)] }

// StepsOf lays out the steps of an attempt.
func (s *subject) StepsOf(a report.Attempt) (steps []step) {
	unpredicted := map[factKey]bool{}
	for _, b := range a.Behaviors {
		unpredicted[factKey{b.Capability, b.Target}] = !b.Predicted
	}
	for i, reported := range a.Steps {
		st := step{Step: reported, link: link{Number: i + 1}}
		if reported.Timeline != nil {
			requests := slices.DeleteFunc(slices.Clone(a.Requests), func(r report.Request) bool { return r.Step != i })
			st.flatten(tree(reported.Timeline, requests, unpredicted), 0)
			st.scale()
		}
		steps = append(steps, st)
	}
	return steps
}

// tree hangs each process, behaviour and request below its process. Only a
// process that is listed earlier can be a parent, so there is no cycle.
func tree(t *report.Timeline, requests []report.Request, unpredicted map[factKey]bool) []*row {
	var root row
	var processes []*row
	hang := func(parent *int, r *row) {
		above := &root
		if parent != nil && 0 <= *parent && *parent < len(processes) {
			above = processes[*parent]
		}
		r.Again = r.Process && above.Process && above.PID == r.PID
		above.below = append(above.below, r)
	}
	for _, p := range t.Processes {
		program, _, _ := strings.Cut(p.Command, " ")
		r := &row{Text: p.Command, PID: p.PID, Process: true, At: p.Start, End: max(p.Start, p.End)}
		r.Surprise = unpredicted[factKey{behavior.ProcessExec, path.Base(program)}]
		hang(p.Parent, r)
		processes = append(processes, r)
	}
	for _, m := range t.Moments {
		text := report.Phrase(behavior.Fact{Capability: m.Capability, Target: m.Target})
		hang(m.Process, &row{Text: text, At: m.At, Surprise: unpredicted[factKey{m.Capability, m.Target}]})
	}
	for _, r := range requests {
		var sender *int
		for i, p := range processes {
			if r.Process != nil && p.PID == r.Process.PID && (sender == nil || p.At <= r.At) {
				sender = &i
			}
		}
		hang(sender, &row{Text: firstLine(cmp.Or(r.Method, r.Protocol) + " " + r.Host + r.Path), At: r.At})
	}
	return root.below
}

func (s *step) flatten(rows []*row, depth int) {
	const deepest = 8 // that a narrow screen has room for
	slices.SortStableFunc(rows, func(a, b *row) int {
		// What a process did in its last instant comes before the program that it became.
		if a.Again != b.Again {
			if a.Again {
				return 1
			}
			return -1
		}
		return cmp.Compare(a.At, b.At)
	})
	for _, r := range rows {
		r.Depth = min(depth, deepest)
		s.Rows, s.Span = append(s.Rows, *r), max(s.Span, r.At, r.End)
		if r.Surprise {
			s.Surprises++
		}
		s.flatten(r.below, depth+1)
	}
}

func (s *step) scale() {
	const least = 0.006 // so that the briefest process shows
	for i := range s.Rows {
		r := &s.Rows[i]
		from, to := share(float64(r.At), float64(s.Span)), share(float64(r.End), float64(s.Span))
		r.X, r.Width = percent(from), percent(max(to-from, least))
	}
}
