//go:build amd64 || arm64

package ebpf_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/host/reexec"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/probes/ebpf"
)

func opensOf(events []probes.Event, part string) (opens []probes.Event) {
	for _, e := range events {
		if e.Op == probes.Open && strings.Contains(e.Path, part) {
			opens = append(opens, e)
		}
	}
	return opens
}

// checkTree checks that every event is by a living descendant of the guest.
func checkTree(t *testing.T, guest int, events []probes.Event) {
	t.Helper()
	parents := map[int]int{}
	for _, e := range events {
		_, alive := parents[e.PID]
		_, parentAlive := parents[e.PPID]
		if alive == (e.Op == probes.Fork) || e.Op == probes.Fork && !parentAlive && e.PPID != guest || e.Op == probes.Exec && e.PPID != parents[e.PID] {
			t.Fatalf("outside the tree: %+v", e)
		}
		switch e.Op {
		case probes.Fork:
			parents[e.PID] = e.PPID
		case probes.Exit:
			delete(parents, e.PID)
		}
	}
	if len(parents) != 0 || len(events) == 0 {
		t.Errorf("%d events; never ended: %v", len(events), parents)
	}
}

func TestOutsidersAndASecondRunNeverAppear(t *testing.T) {
	busy := func(name string) []string {
		return []string{"/bin/sh", "-c", "for i in $(seq 40); do (/bin/cat " + name + " 2>&- &) & done; wait"}
	}
	names := []string{"mark-one", "mark-two"}
	var guests []*guest
	var seen []func() ([]probes.Event, int)
	for _, name := range names {
		g := newGuest(t, t.TempDir(), busy(name)...)
		guests, seen = append(guests, g), append(seen, watch(t, g.scope()))
	}
	guests = append(guests, newGuest(t, t.TempDir(), busy("mark-outside")...))
	for _, g := range guests {
		g.begin()
	}
	for _, g := range guests {
		g.await()
	}
	for i, name := range names {
		events, lost := seen[i]()
		checkTree(t, guests[i].Process.Pid, events)
		if own, all := len(opensOf(events, name)), len(opensOf(events, "mark-")); own != 40 || all != own || lost != 0 {
			t.Errorf("%s: %d of its own opens among %d, and %d lost", name, own, all, lost)
		}
		if opens := opensOf(events, "opened by the guest"); opens != nil {
			t.Errorf("the guest was reported: %+v", opens)
		}
	}
}

func TestAfterAResetAnEarlierSandboxNeverAppears(t *testing.T) {
	p := load(t)
	earlier, later := newGuest(t, "/", opens(t, 1, "/earlier")...), newGuest(t, "/", opens(t, 1, "/later")...)
	check(t, p.Watch(earlier.scope(), func(probes.Event) {}))
	check(t, p.Reset())
	var events []probes.Event
	check(t, p.Watch(later.scope(), func(e probes.Event) { events = append(events, e) }))
	earlier.run()
	later.run()
	lost, err := p.Flush()
	check(t, err)
	forks := slices.DeleteFunc(slices.Clone(events), func(e probes.Event) bool { return e.Op != probes.Fork || e.PPID != earlier.scope().GuestPID })
	if lost != 0 || len(forks) != 0 || len(opensOf(events, "earlier")) != 0 || len(opensOf(events, "later")) != 1 {
		t.Errorf("lost %d, and saw %+v", lost, events)
	}
}

func TestTheCallerMayBeTheGuest(t *testing.T) {
	seen := watch(t, probes.Scope{GuestPID: os.Getpid()})
	check(t, exec.Command("/bin/sh", "-c", ": </dev/null").Run())
	events, _ := seen()
	checkTree(t, os.Getpid(), events)
}

// nestedStage runs itself in new PID and mount namespaces, where it takes a root
// with a mount in it and opens a file there.
var nestedStage = reexec.Register("nested", func(args []string) error {
	if os.Getpid() == 1 && len(args) == 1 {
		for _, step := range []func() error{
			func() error { return os.Mkdir("mounted", 0o700) },
			func() error { return unix.Mount("none", "mounted", "tmpfs", 0, "") },
			func() error { return unix.Chroot(".") },
		} {
			if err := step(); err != nil {
				return err
			}
		}
		return os.WriteFile("mounted/file", nil, 0o600)
	}
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		return err
	}
	cmd := exec.Command("/proc/self/exe", os.Args[1], "inner")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID, Unshareflags: unix.CLONE_NEWNS}
	return cmd.Run()
})

func TestPIDsAreTheGuestsAndPathsTheProcesss(t *testing.T) {
	needRoot(t)
	self, err := os.Executable()
	check(t, err)
	g := exec.Command(self, nestedStage)
	g.Dir, g.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID}
	input, err := g.StdinPipe()
	check(t, err)
	check(t, g.Start())
	seen := watch(t, probes.Scope{GuestPID: g.Process.Pid})
	fmt.Fprint(input, 0)
	check(t, g.Wait())

	events, _ := seen()
	checkTree(t, 1, events)
	opens := opensOf(events, "mounted")
	if len(opens) != 1 || opens[0].Path != "/mounted/file" || opens[0].Real != "/mounted/file" || opens[0].PID < 2 || opens[0].PID > 50 {
		t.Fatalf("got %+v", opens)
	}
	if opens[0].InnerPID != 1 {
		t.Errorf("the first process of its own namespace calls itself %d", opens[0].InnerPID)
	}
}

// opensStage opens each path in turn, so many times in all.
var opensStage = reexec.Register("opens", func(args []string) error {
	times, err := strconv.Atoi(args[0])
	for i, paths := 0, args[1:]; i < times; i++ {
		if fd, err := unix.Open(paths[i%len(paths)], unix.O_RDONLY, 0); err == nil {
			unix.Close(fd)
		}
	}
	return err
})

func opens(tb testing.TB, times int, paths ...string) []string {
	tb.Helper()
	self, err := os.Executable()
	check(tb, err)
	return append([]string{self, opensStage, strconv.Itoa(times)}, paths...)
}

func TestAnOverflowIsCounted(t *testing.T) {
	const times = 10_000
	long := "/absent" + strings.Repeat("/x", 2000)
	g, p := newGuest(t, "/", opens(t, times, long+"a", long+"b")...), load(t)
	release, seen := make(chan struct{}), 0
	check(t, p.Watch(g.scope(), func(e probes.Event) {
		if <-release; strings.HasPrefix(e.Path, long) {
			seen++
		}
	}))
	g.run()
	close(release)
	lost, err := p.Flush()
	if err != nil || seen == 0 || seen == times || seen+lost < times || seen+lost > times+10 {
		t.Errorf("saw %d and lost %d of %d: %v", seen, lost, times, err)
	}
	if lost, err := p.Flush(); lost != 0 || err != nil {
		t.Errorf("a second flush lost %d: %v", lost, err)
	}
}

func TestOnlyImmediateRepeatsAreDropped(t *testing.T) {
	g := newGuest(t, "/", "/bin/sh", "-c", ": </dev/null; : </dev/null; : >/dev/null; : </dev/null")
	seen := watch(t, g.scope())
	g.run()
	events, _ := seen()
	var reads []bool
	for _, e := range opensOf(events, "/dev/null") {
		reads = append(reads, e.Access == probes.Reads)
	}
	if !slices.Equal(reads, []bool{true, false, true}) {
		t.Errorf("got %v", reads)
	}
}

func TestPipesAreNamedAsInProc(t *testing.T) {
	g := newGuest(t, "/", "/bin/sh", "-c", ": </proc/self/fd/1")
	want, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/1", g.Process.Pid))
	check(t, err)
	seen := watch(t, g.scope())
	g.run()
	events, _ := seen()
	if got := opensOf(events, "/proc/self/fd/1"); len(got) != 1 || got[0].Real != want {
		t.Errorf("got %+v, want %s", got, want)
	}
}

func TestMisuseIsAnError(t *testing.T) {
	p, self := load(t), probes.Scope{GuestPID: os.Getpid()}
	ignore := func(probes.Event) {}
	if _, err := p.Flush(); err == nil {
		t.Error("flushed before Watch")
	}
	if p.Watch(probes.Scope{}, ignore) == nil {
		t.Error("watched no process")
	}
	check(t, p.Watch(self, ignore))
	if p.Watch(self, ignore) == nil {
		t.Error("watched twice")
	}
	check(t, p.Close())
	if _, err := p.Flush(); err == nil || p.Watch(self, ignore) == nil {
		t.Error("used after Close")
	}
}

var loadStage = reexec.Register("load", func([]string) error {
	_, err := ebpf.Load()
	return err
})

func TestLoadingWithoutPrivilegeSaysWhy(t *testing.T) {
	plain := exec.Command("/proc/self/exe", loadStage)
	if os.Geteuid() == 0 {
		self, err := os.Executable()
		check(t, err)
		plain = exec.Command(testenv.Program(t, "setpriv"), "--bounding-set=-all", "--inh-caps=-all", self, loadStage)
	}
	if output, err := plain.CombinedOutput(); err == nil || !strings.Contains(string(output), "eBPF needs root") {
		t.Errorf("%v: %s", err, output)
	}
}
