package ptrace_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/seccomp"
	"github.com/skilltest/skilltest/internal/host/reexec"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/probes/internal/probetest"
	"github.com/skilltest/skilltest/probes/ptrace"
)

func TestMain(m *testing.M) { probetest.Main(m) }

func command(reduced bool, dir string, output *os.File, argv ...string) ptrace.Command {
	argv = probetest.Launch(seccomp.Policy{Trace: true, Reduced: reduced}, argv...)
	return ptrace.Command{
		Path: argv[0], Args: argv, Dir: dir, Env: []string{"PATH=/usr/bin:/bin", "HOME=" + dir},
		Files: []*os.File{os.Stdin, output, output}, Sys: &syscall.SysProcAttr{Setsid: true}, Reduced: reduced,
	}
}

// A run's events may be read once its trace is done.
type run struct {
	*ptrace.Trace
	output *bufio.Reader
	events []probes.Event
}

func start(t *testing.T, reduced bool, dir string, argv ...string) *run {
	t.Helper()
	testenv.Sandbox(t)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	run := &run{output: bufio.NewReader(r)}
	run.Trace, err = ptrace.Start(command(reduced, dir, w, argv...), func(e probes.Event) { run.events = append(run.events, e) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		run.Kill()
		<-run.Done()
		r.Close()
	})
	return run
}

func (r *run) succeed(t *testing.T) string {
	t.Helper()
	output, _ := io.ReadAll(r.output)
	<-r.Done()
	if r.Status() != 0 {
		t.Fatalf("wait status %#x:\n%s", r.Status(), output)
	}
	return string(output)
}

func TestWorkloads(t *testing.T) {
	probetest.Run(t, true, func(t *testing.T, reduced bool, dir string, argv []string) ([]probes.Event, int) {
		t.Helper()
		r := start(t, reduced, dir, argv...)
		r.succeed(t)
		return r.events, r.Lost()
	})
}

func TestFilterRefusesWithoutAProbe(t *testing.T) {
	probetest.RunUnprobed(t, func(t *testing.T, dir string, argv []string) {
		t.Helper()
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v:\n%s", err, output)
		}
	})
}

func TestEveryProcessIsBornOnceAndEndsOnce(t *testing.T) {
	r := start(t, false, t.TempDir(), "/bin/sh", "-c", "for i in $(seq 40); do (/bin/true & /bin/true &) & done; wait")
	r.succeed(t)
	parents := map[int]int{r.PID(): os.Getpid()}
	for _, e := range r.events {
		_, alive := parents[e.PID]
		if alive == (e.Op == probes.Fork) || e.Op == probes.Fork && parents[e.PPID] == 0 || e.Op == probes.Exec && e.PPID != parents[e.PID] {
			t.Fatalf("out of order: %+v", e)
		}
		switch e.Op {
		case probes.Fork:
			parents[e.PID] = e.PPID
		case probes.Exit:
			delete(parents, e.PID)
		}
	}
	if len(parents) != 0 || r.Lost() != 0 {
		t.Errorf("never ended: %v; lost: %d", parents, r.Lost())
	}
}

func TestSignalsAreDelivered(t *testing.T) {
	r := start(t, false, t.TempDir(), "/bin/sh", "-c", `trap "echo caught" USR1 TRAP; kill -USR1 $$; kill -TRAP $$; kill -TERM $$`)
	output, _ := io.ReadAll(r.output)
	if string(output) != "caught\ncaught\n" || r.Status().Signal() != unix.SIGTERM {
		t.Errorf("output %q, status %#x", output, r.Status())
	}
}

func TestAStoppedProcessStaysStopped(t *testing.T) {
	script := `sh -c 'kill -STOP $$; echo second' &
		while grep -qs '^State:.[RSD]' /proc/$!/status; do :; done
		sleep 0.3; echo first; while kill -CONT $! 2>/dev/null; do sleep 0.05; done`
	if got := start(t, false, t.TempDir(), "/bin/sh", "-c", script).succeed(t); got != "first\nsecond\n" {
		t.Errorf("output %q", got)
	}
}

func TestWhatIsLeftIsListedAndKilled(t *testing.T) {
	r := start(t, false, t.TempDir(), "/bin/sh", "-c", "setsid sleep 600 & exit 3")
	if code := r.Status().ExitStatus(); code != 3 {
		t.Errorf("exit code %d", code)
	}
	for left := r.Left(); len(left) != 1 || !slices.Equal(left[0].Args, []string{"sleep", "600"}); left = r.Left() {
		select {
		case <-r.Done():
			t.Fatal("done with a process left")
		case <-time.After(time.Millisecond):
		}
	}
	r.Kill()
	<-r.Done()
	if left := r.Left(); len(left) != 0 {
		t.Errorf("left after Kill: %v", left)
	}
}

func TestATraceUsesUpNoThread(t *testing.T) {
	tracers := map[string]bool{}
	for range 5 {
		tracers[strings.TrimSpace(start(t, false, "/", "/bin/sh", "-c", "grep TracerPid /proc/self/status | cut -f2").succeed(t))] = true
	}
	for tid := range tracers {
		if _, err := os.Stat("/proc/self/task/" + tid); err != nil {
			t.Errorf("the tracer's thread has ended: %v", err)
		}
	}
}

func TestAMissingLauncherIsAnError(t *testing.T) {
	if _, err := ptrace.Start(ptrace.Command{Path: filepath.Join(t.TempDir(), "absent")}, nil); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestOrdinaryScriptsRunInReducedMode(t *testing.T) {
	for program, script := range map[string]string{
		"/bin/bash": `set -e; touch a; cp -p a b; sed -i s/x/y/ b; chmod 600 b; tar cf t a; tar xf t
			sleep 600 & kill $!; timeout 0.1 sleep 600 || echo ok`,
		"/usr/bin/python3": "import asyncio, shutil, subprocess, tempfile\nshutil.copy2(tempfile.mkstemp(dir='.')[1], 'b')\n" +
			"asyncio.run(asyncio.sleep(0)); subprocess.Popen(['sleep', '600']).kill(); print('ok')",
		"node": `process.stdout.write(require("child_process").execSync("echo ok"))`,
	} {
		t.Run(filepath.Base(program), func(t *testing.T) {
			flag := map[bool]string{true: "-e", false: "-c"}[program == "node"]
			if got := start(t, true, t.TempDir(), testenv.Program(t, program), flag, script).succeed(t); !strings.HasSuffix(got, "ok\n") {
				t.Errorf("output %q", got)
			}
		})
	}
}

// tracerStage traces a script as a subreaper, and fails if a child remains.
var tracerStage = reexec.Register("tracer", func(args []string) error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	trace, err := ptrace.Start(command(false, "/", os.Stdout, "/bin/sh", "-c", args[0]), func(probes.Event) {})
	if err != nil {
		return err
	}
	<-trace.Done()
	if pid, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil); !errors.Is(err, unix.ECHILD) {
		return fmt.Errorf("child %d was not reaped", pid)
	}
	return nil
})

func TestASubreaperIsLeftNoZombies(t *testing.T) {
	testenv.Sandbox(t)
	// One orphan dies after its parent, and one before, never waited for.
	if output, err := exec.Command(os.Args[0], tracerStage, "sleep 0.4 & sleep 0.05 & exec sleep 0.2").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestTheTracerMayBePID1(t *testing.T) {
	testenv.Sandbox(t)
	unshare := []string{"--user", "--map-root-user", "--pid", "--fork", "--mount-proc"}
	if exec.Command(testenv.Program(t, "unshare"), append(unshare, "true")...).Run() != nil {
		testenv.Missing(t, "user namespaces are refused")
	}
	cmd := exec.Command("unshare", append(unshare, os.Args[0], tracerStage, "sleep 0.4 & sleep 0.05 & exec sleep 0.2")...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestTraceesDieWithTheTracer(t *testing.T) {
	testenv.Sandbox(t)
	cmd := exec.Command(os.Args[0], tracerStage, "(echo started; while [ $((i+=1)) -lt 20000000 ]; do :; done; echo survived) & wait")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(stdout)
	first, _ := output.ReadString('\n')
	_ = cmd.Process.Kill()
	rest, _ := io.ReadAll(output) // ends when the last holder of the pipe has gone
	_ = cmd.Wait()
	if first != "started\n" || len(rest) != 0 {
		t.Errorf("output %q, then %q", first, rest)
	}
}
