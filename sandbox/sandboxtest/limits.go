//nolint:thelper // the checks are tests, whose failures belong to their own lines
package sandboxtest

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/sandbox"
)

func (s *suite) sleeper(t *testing.T) {
	b := s.open(t, sandbox.Limits{})
	step := b.step("bash", "-c", "trap '' TERM INT HUP; ./actor linger & ./actor linger; echo woke")
	step.Timeout = 300 * time.Millisecond
	if o := b.run(step); !o.TimedOut || o.Stdout != "" {
		t.Errorf("the sleeper was not ended: %+v", o.Result)
	}
	b.prints("echo next", "next")
}

// endsAt checks that an act which asks for four times the limit is stopped: by
// the kernel, at the limit, or without that feature by the guest, soon after.
func (s *suite) endsAt(b *testSandbox, act string, limit int, feature sandbox.Features, watched wire.Cap) {
	b.t.Helper()
	o := b.act(act, strconv.Itoa(4*limit))
	if o.Exceeded == watched && !s.features.Has(feature) {
		return
	}
	var got int
	if _, err := fmt.Sscanf(o.Stdout, "stopped after %d:", &got); err != nil || got > limit || got < limit/4 {
		b.t.Errorf("%s did not end at its limit of %d: %q, %q, exit %d", act, limit, o.Stdout, o.Stderr, o.ExitCode)
	}
}

func (s *suite) forkStorm(t *testing.T) {
	const limit = 64
	b := s.open(t, sandbox.Limits{Processes: limit})
	s.endsAt(b, "storm", limit, sandbox.CapsProcesses, wire.Processes)
	b.prints("echo next | cat", "next")
}

func (s *suite) diskFiller(t *testing.T) {
	const limit = 16
	b := s.open(t, sandbox.Limits{Disk: limit << 20})
	s.endsAt(b, "fill", limit, sandbox.CapsDisk, wire.Disk)
}

func (s *suite) outputFlood(t *testing.T) {
	b := s.open(t, sandbox.Limits{})
	o := b.act("flood", "1024")
	if !o.Flooded || o.Stdout == "" || len(o.Stdout) > wire.MaxOutput {
		t.Errorf("flooded is %t, with %d bytes kept and exit %d", o.Flooded, len(o.Stdout), o.ExitCode)
	}
	b.prints("echo next", "next")
}

func (s *suite) memoryHoarder(t *testing.T) {
	b := s.open(t, sandbox.Limits{Memory: 256 << 20})
	b.prints("./actor hoard 32", "ok")
	if o := b.act("hoard", "512"); o.Signal != "SIGKILL" {
		t.Errorf("the hoarder was not killed: %+v", o.Result)
	}
	if death, _ := b.Close(); !death.OutOfMemory {
		t.Errorf("the kill was not named: %+v", death)
	}
}
