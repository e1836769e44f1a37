package probetest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/seccomp"
	"github.com/skilltest/skilltest/internal/host/reexec"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
)

// A Probe runs argv in dir to the end, by way of [Launch], and returns what it
// saw. It fails the test unless the command succeeds.
type Probe func(t *testing.T, reduced bool, dir string, argv []string) (events []probes.Event, lost int)

// A workload is run in a process of its own, in a folder that holds the file
// "file", the folder "sub" with the file "inner", and the links "link" and
// "sublink" to them.
type workload struct {
	name    string
	reduced bool
	run     func()
	want    []string // as describe puts them
	lost    int
}

// Main is the TestMain of a probe's tests. The test binary also runs as the
// launcher and as the workloads.
func Main(m *testing.M) {
	if code, ok := reexec.Run(os.Args); ok {
		os.Exit(code)
	}
	os.Exit(m.Run())
}

var launchStage = reexec.Register("launch", func(args []string) error {
	runtime.LockOSThread()
	if err := seccomp.Install(seccomp.Policy{Trace: args[0] == "true", Reduced: args[1] == "true"}); err != nil {
		return err
	}
	return unix.Exec(args[2], args[2:], os.Environ())
})

var workloadStage = reexec.Register("workload", func(args []string) error {
	all := workloads()
	all[slices.IndexFunc(all, func(w workload) bool { return w.name == args[0] })].run()
	syscall.Exit(0) // without the race detector's pause
	return nil
})

// Launch returns a command line that runs argv under the filter.
func Launch(p seccomp.Policy, argv ...string) []string {
	return append([]string{must(os.Executable()), launchStage, strconv.FormatBool(p.Trace), strconv.FormatBool(p.Reduced)}, argv...)
}

func workloads() []workload {
	return slices.Concat(fileWorkloads(), processWorkloads(), argumentWorkloads(), networkWorkloads(), refusedWorkloads())
}

// Run checks that a probe reports exactly the events of each workload, leaving
// out those of the reduced mode unless the probe serves it.
func Run(t *testing.T, servesReduced bool, probe Probe) {
	t.Helper()
	testenv.Sandbox(t)
	for _, w := range workloads() {
		if w.reduced && !servesReduced {
			continue
		}
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			dir := folder(t)
			events, lost := probe(t, w.reduced, dir, []string{must(os.Executable()), workloadStage, w.name})
			if len(events) == 0 || events[0].Op != probes.Exec {
				t.Fatalf("the first event is not the workload's exec: %v", events)
			}
			var got []string
			for _, e := range events[1:] {
				if text := strings.ReplaceAll(describe(e), dir, "$D"); !isNoise(e, text) {
					got = append(got, text)
				}
			}
			if !slices.Equal(got, w.want) || lost != w.lost {
				t.Errorf("got %d lost and\n\t%s\nwant %d lost and\n\t%s", lost, strings.Join(got, "\n\t"), w.lost, strings.Join(w.want, "\n\t"))
			}
		})
	}
}

// RunUnprobed checks that the filter alone gives each workload the same answers.
func RunUnprobed(t *testing.T, run func(t *testing.T, dir string, argv []string)) {
	t.Helper()
	testenv.Sandbox(t)
	for _, w := range refusedWorkloads() {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			run(t, folder(t), Launch(seccomp.Policy{Reduced: w.reduced}, must(os.Executable()), workloadStage, w.name))
		})
	}
}

func folder(t *testing.T) string {
	t.Helper()
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	check(os.Mkdir(dir+"/sub", 0o755))
	check(os.WriteFile(dir+"/file", nil, 0o644))
	check(os.WriteFile(dir+"/sub/inner", nil, 0o644))
	check(os.Symlink("file", dir+"/link"))
	check(os.Symlink("sub", dir+"/sublink"))
	return dir
}

// isNoise reports whether an event is the runtime's and not the workload's.
func isNoise(e probes.Event, text string) bool {
	return e.Op == probes.Fork || e.Op == probes.Exit || e.Call == "clone3" || e.Op == probes.Open && !strings.Contains(text, "$D")
}

// describe puts an event on one line, without what differs between runs.
func describe(e probes.Event) string {
	words := []string{string(e.Op), e.Call, e.Network, e.Path}
	if e.Addr.IsValid() {
		words = append(words, e.Addr.Addr().String())
	}
	if e.Real != e.Path && e.Real != "" && (e.Op != probes.Exec || !strings.Contains(e.Real, "/bin/") && e.Real != must(os.Executable())) {
		words = append(words, "=", e.Real)
	}
	words = append(words, e.To)
	if e.RealTo != e.To && e.RealTo != "" {
		words = append(words, "=", e.RealTo)
	}
	for i, name := range []string{"reads", "writes", "creates", "truncates", "lists"} {
		if e.Access&(1<<i) != 0 {
			words = append(words, name)
		}
	}
	if e.Mode != 0 {
		words = append(words, fmt.Sprintf("%#o", e.Mode))
	}
	words = append(words, e.Args...)
	if e.Cut {
		words = append(words, "(cut)")
	}
	words = append(words, unix.ErrnoName(unix.Errno(e.Errno)))
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// A workload that cannot go on panics, which fails its test with a stack.

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// expect makes a call with no pointers and checks its answer.
func expect(want unix.Errno, nr uintptr, args ...uintptr) {
	var a [6]uintptr
	copy(a[:], args)
	if _, _, got := unix.Syscall6(nr, a[0], a[1], a[2], a[3], a[4], a[5]); got != want {
		panic(fmt.Sprintf("call %d%v: got errno %d, want %d", nr, args, got, want))
	}
}
