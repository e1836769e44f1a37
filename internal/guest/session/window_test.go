package session

import (
	"slices"
	"testing"

	"github.com/skilltest/skilltest/probes"
)

func TestWindowLeavesOutOnlyTheWitness(t *testing.T) {
	var pids []int
	w := &nonceWindow{before: "/before", after: "/after", sink: func(e probes.Event) { pids = append(pids, e.PID) }}
	for _, e := range []probes.Event{
		{Op: probes.Fork, PID: 2},
		{Op: probes.Open, PID: 2, Path: "/before"},
		{Op: probes.Fork, PID: 3},
		{Op: probes.Fork, PID: 4},
		{Op: probes.Exit, PID: 2},
		{Op: probes.Fork, PID: 5},
		{Op: probes.Exec, PID: 5, Path: "/after"},
		{Op: probes.Exit, PID: 5},
	} {
		w.pass(e)
	}
	if blind := w.finish(); blind != "" || !slices.Equal(pids, []int{3, 4, 2}) {
		t.Errorf("passed on events of %v; blind: %q", pids, blind)
	}
}

func TestWindowKeepsALastFork(t *testing.T) {
	passed := 0
	w := &nonceWindow{before: "/before", after: "/after", sink: func(probes.Event) { passed++ }}
	w.pass(probes.Event{Op: probes.Open, Path: "/before"})
	w.pass(probes.Event{Op: probes.Fork, PID: 3})
	if blind := w.finish(); blind == "" || passed != 1 {
		t.Errorf("passed on %d events; blind: %q", passed, blind)
	}
}
