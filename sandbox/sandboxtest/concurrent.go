//nolint:thelper // the checks are tests, whose failures belong to their own lines
package sandboxtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
)

// concurrentSandboxes runs two sandboxes at once beside busy processes of the host. Each
// sandbox must see all of its own work and none of the others'.
func (s *suite) concurrentSandboxes(t *testing.T) {
	rounds := int32(100)
	if s.emulated() {
		rounds = 10
	}
	boxes := []*testSandbox{s.open(t, sandbox.Limits{}), s.open(t, sandbox.Limits{})}
	marks := []string{rand.Text(), rand.Text(), rand.Text()} // the last is the host's

	ctx, cancel := context.WithCancel(t.Context())
	var host sync.WaitGroup
	defer host.Wait()
	defer cancel()
	if runtime.GOOS == "linux" {
		absent := filepath.Join(t.TempDir(), marks[2])
		host.Go(func() {
			for ctx.Err() == nil {
				_ = exec.Command(s.actor, "read", absent).Run() // it fails, as there is no such file
			}
		})
	}

	// The first sandbox is busy from before the second's step until after it.
	var foreign, own [2]atomic.Int32
	sink := func(i int) func(probes.Event) {
		return func(e probes.Event) {
			for j, mark := range marks {
				if j != i && strings.Contains(fmt.Sprint(e), mark) {
					foreign[i].Add(1)
				}
			}
			if e.Op == probes.Open && e.Path == "/"+marks[i] {
				own[i].Add(1)
			}
		}
	}
	const round = `cat /$0 2>/dev/null`
	var first sync.WaitGroup
	defer first.Wait()
	busy, stop := context.WithCancel(t.Context())
	defer stop()
	first.Go(func() {
		step := boxes[0].step("bash", "-c", "while :; do "+round+"; done", marks[0])
		step.Timeout = 3 * testTimeout
		if _, err := boxes[0].Run(busy, step, sink(0)); busy.Err() == nil {
			t.Errorf("the first sandbox's step ended early: %v", err)
		}
	})
	if !eventually(func() bool { return own[0].Load() > 0 }) {
		t.Fatal("the first sandbox saw nothing of its own")
	}
	script := fmt.Sprintf("for ((i = 0; i < %d; i++)); do %s; done", rounds, round)
	_, err := boxes[1].Run(t.Context(), boxes[1].step("bash", "-c", script, marks[1]), sink(1))
	must(t, err)
	// Events come in order, so whatever the first saw meanwhile has then arrived.
	if seen := own[0].Load(); !eventually(func() bool { return own[0].Load() > seen+rounds }) {
		t.Error("the first sandbox went blind")
	}

	if got := own[1].Load(); got != rounds {
		t.Errorf("the second sandbox saw %d of its own %d opens", got, rounds)
	}
	for i := range boxes {
		if n := foreign[i].Load(); n != 0 {
			t.Errorf("sandbox %d saw %d events of others", i+1, n)
		}
	}
}
