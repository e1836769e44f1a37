//go:build amd64 || arm64

package ebpf_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	cilium "github.com/cilium/ebpf"

	"github.com/skilltest/skilltest/internal/guest/seccomp"
	"github.com/skilltest/skilltest/internal/host/reexec"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/probes/ebpf"
	"github.com/skilltest/skilltest/probes/internal/probetest"
)

func TestMain(m *testing.M) { probetest.Main(m) }

// guestStage plays the guest: at a byte on its input it runs a command, then
// closes descriptor 3, and stays until its input ends.
var guestStage = reexec.Register("guest", func(args []string) error {
	syscall.CloseOnExec(3)
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		return err
	}
	_, _ = os.Open("opened by the guest")
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.ExtraFiles = []*os.File{os.NewFile(3, "running")}
	err := cmd.Run()
	cmd.ExtraFiles[0].Close()
	_, _ = io.Copy(io.Discard, os.Stdin)
	return err
})

// needRoot skips even in CI, which runs the tests as root too.
func needRoot(tb testing.TB) {
	tb.Helper()
	testenv.Sandbox(tb)
	if os.Geteuid() != 0 {
		tb.Skip("eBPF needs root")
	}
}

func load(tb testing.TB) *ebpf.Probe {
	tb.Helper()
	needRoot(tb)
	p, err := ebpf.Load()
	if rejected := new(cilium.VerifierError); errors.As(err, &rejected) {
		tb.Fatalf("%v\n%-20v", err, rejected)
	}
	if err != nil {
		testenv.Missing(tb, err.Error())
	}
	tb.Cleanup(func() {
		if err := p.Close(); err != nil {
			tb.Error(err)
		}
	})
	return p
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A guest is a process that is ready to run one command under the filter.
type guest struct {
	*exec.Cmd
	input   io.WriteCloser
	running *os.File // ends when the command and all its descendants have
}

func newGuest(tb testing.TB, dir string, argv ...string) *guest {
	tb.Helper()
	needRoot(tb)
	self, err := os.Executable()
	check(tb, err)
	r, w, err := os.Pipe()
	check(tb, err)
	defer w.Close()
	g := &guest{Cmd: exec.Command(self, append([]string{guestStage}, probetest.Launch(seccomp.Policy{}, argv...)...)...), running: r}
	var output bytes.Buffer
	g.Dir, g.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "GORACE=atexit_sleep_ms=0"}
	g.Stdout, g.Stderr, g.ExtraFiles = &output, &output, []*os.File{w}
	g.input, err = g.StdinPipe()
	check(tb, err)
	check(tb, g.Start())
	tb.Cleanup(func() {
		g.input.Close()
		r.Close()
		if err := g.Wait(); err != nil && !tb.Skipped() {
			tb.Errorf("%v:\n%s", err, &output)
		}
	})
	return g
}

func (g *guest) begin() { _, _ = g.input.Write([]byte{0}) }
func (g *guest) await() { _, _ = io.Copy(io.Discard, g.running) }

func (g *guest) run() {
	g.begin()
	g.await()
}

func (g *guest) scope() probes.Scope { return probes.Scope{GuestPID: g.Process.Pid} }

// watch returns a function that flushes a new probe and gives all that it saw.
func watch(t *testing.T, scope probes.Scope) func() ([]probes.Event, int) {
	t.Helper()
	p := load(t)
	var events []probes.Event
	check(t, p.Watch(scope, func(e probes.Event) { events = append(events, e) }))
	return func() ([]probes.Event, int) {
		lost, err := p.Flush()
		check(t, err)
		check(t, p.Close())
		return events, lost
	}
}

func TestWorkloads(t *testing.T) {
	probetest.Run(t, false, func(t *testing.T, _ bool, dir string, argv []string) ([]probes.Event, int) {
		t.Helper()
		g := newGuest(t, dir, argv...)
		seen := watch(t, g.scope())
		g.run()
		events, lost := seen()
		launched := slices.IndexFunc(events, func(e probes.Event) bool { return slices.Equal(e.Args, argv) })
		return events[max(launched, 0):], lost
	})
}
