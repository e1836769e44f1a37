package pipeline

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/probes"
)

func TestATimelineIsBoundedAndHidesNoSecret(t *testing.T) {
	line, start := newTimeline(&world.World{Home: "/h", Tmp: "/tmp"}), time.Now()
	read := func(target string) {
		line.fact(behavior.Fact{Capability: behavior.FileRead, Target: target, Evidence: []behavior.Evidence{{Process: &behavior.Process{PID: 1}}}})
	}
	line.event(probes.Event{Op: probes.Exec, PID: 1, Args: []string{"sh", strings.Repeat("x", 999)}}, start)
	line.event(probes.Event{Op: probes.Open, PID: 1, Real: "/h/.aws/credentials"}, start.Add(5*time.Millisecond))
	for i := range 500 {
		line.event(probes.Event{Op: probes.Fork, PID: 2 + i, PPID: 1}, start.Add(9*time.Millisecond))
		read("./" + strconv.Itoa(i))
	}
	line.endEvents(nil)
	read("~/.aws/credentials")

	got := line.finish()
	if !got.Cut || len(got.Processes) != maxTimedProcesses || len(got.Moments) != maxFileMoments+1 || len(got.Processes[0].Command) > maxTimedCommand+len("…") {
		t.Fatalf("%d processes and %d moments, cut: %t", len(got.Processes), len(got.Moments), got.Cut)
	}
	if m, p := got.Moments[0], got.Processes[1]; m.Target != "~/.aws/credentials" || m.At != 5 || *p.Parent != 0 || p.Start != 9 {
		t.Errorf("got %+v and %+v", m, p)
	}
}

func TestDiffsFollowTheStepsMaskedAndBounded(t *testing.T) {
	c := newFileTracker(&world.World{Home: "/h", Files: []wire.File{{Path: "a", Data: "one\n"}}}, &redactor{skillSecrets: []string{"two\nlines"}})
	for _, step := range [][2]string{
		{"two\nlines\n", "@@ -1,1 +1,1 @@\n-one\n+[redacted]\n"},
		{"three\n", "@@ -1,1 +1,1 @@\n-[redacted]\n+three\n"},
	} {
		if got := c.apply([]wire.Change{{Path: "/h/a", Kind: wire.Modified, Text: step[0], HasText: true}})[0]; got.Diff != step[1] || got.DiffCut {
			t.Errorf("got %+v", got)
		}
	}
	got := c.apply([]wire.Change{{Path: "/h/b", Kind: wire.Created, Text: strings.Repeat("x\n", 9000), HasText: true}})[0]
	if !got.DiffCut || got.Diff == "" || len(got.Diff) > maxFileDiff {
		t.Errorf("%d bytes, cut: %t", len(got.Diff), got.DiffCut)
	}
}
