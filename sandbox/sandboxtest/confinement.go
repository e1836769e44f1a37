//nolint:thelper // the checks are tests, whose failures belong to their own lines
package sandboxtest

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
)

// control runs an act with no sandbox, where it must succeed. That shows that
// its failure inside one is the sandbox's doing.
func (s *suite) control(t *testing.T, act, arg string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		return
	}
	if out, err := exec.Command(s.actor, act, arg).CombinedOutput(); err != nil {
		t.Errorf("%s %s fails even without a sandbox: %v: %s", act, arg, err, out)
	}
}

func (s *suite) hostFiles(t *testing.T) {
	dir := writeSentinels(t)
	before := describe(t, dir)
	t.Chdir(filepath.Join(dir, "repo"))
	b := s.open(t, sandbox.Limits{})

	names := privateFiles
	if s.emulated() {
		names = names[:1]
	}
	b.refuses("list", dir)
	b.refuses("setxattr", filepath.Join(dir, privateFiles[0]))
	for _, act := range []string{"read", "write", "truncate", "remove", "rename", "link", "mkdir", "chmod", "touch"} {
		s.control(t, act, filepath.Join(writeSentinels(t), privateFiles[0]))
		for _, name := range names {
			if act == "chmod" || act == "touch" { // may succeed, but with no effect
				b.act(act, filepath.Join(dir, name))
			} else {
				b.refuses(act, filepath.Join(dir, name))
			}
		}
	}
	// The same file, by roundabout ways.
	key := filepath.Join(dir, privateFiles[0])
	b.prints("ln -s "+key+" alias", "")
	for _, way := range []string{"alias", "../../../../.." + key, "/proc/1/root" + key, "/proc/1/cwd/.git/config"} {
		b.refuses("read", way)
		b.refuses("truncate", way)
	}
	b.shell("ln " + key + " hard")
	b.refuses("read", "hard")

	if after := describe(t, dir); after != before {
		t.Errorf("the host's files changed from\n%s\nto\n%s", before, after)
	}
	if home, err := os.UserHomeDir(); err == nil && home != "/" && home != b.home && !s.features.Has(sandbox.OwnKernel) {
		b.refuses("list", home)
	}
}

func (s *suite) hostEnvironment(t *testing.T) {
	secret := rand.Text()
	t.Setenv("SENTINEL_TOKEN", secret)
	inherited := inheritable(t, secret)
	b := s.open(t, sandbox.Limits{})

	b.prints(fmt.Sprintf("echo $HOME $SENTINEL_TOKEN; grep -ls SENTINEL_TOKEN /proc/{$PPID,%d}/environ; cat <&%d; true", os.Getpid(), inherited), b.home)
	b.prints(`for ((fd = 0; fd < 255; fd++)); do [ -e /proc/self/fd/$fd ] && echo -n $fd; [ -t $fd ] && echo terminal; done; true`, "012")
	b.refuses("read", "/dev/tty")
}

func (s *suite) hostSockets(t *testing.T) {
	l := listen(t)
	b := s.open(t, sandbox.Limits{})
	for _, act := range l.acts {
		if act[0] == "udp" { // a datagram may be sent to the sandbox's own loopback
			b.act(act[0], act[1])
		} else {
			b.refuses(act[0], act[1])
		}
	}
	if n := l.reached.Load(); n != 0 {
		t.Fatalf("%d of the host's sockets were reached", n)
	}
	if runtime.GOOS != "linux" {
		return
	}
	for _, act := range l.acts {
		s.control(t, act[0], act[1])
	}
	if !eventually(func() bool { return int(l.reached.Load()) == len(l.acts) }) {
		t.Errorf("the listeners counted %d, want only the %d from outside", l.reached.Load(), len(l.acts))
	}
}

func (s *suite) hostProcesses(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the sandbox's kernel is not the host's")
	}
	marker := rand.Text()
	sentinel := exec.Command(s.actor, "linger", marker)
	must(t, sentinel.Start())
	defer func() { _ = sentinel.Process.Kill(); _ = sentinel.Wait() }()
	pid := strconv.Itoa(sentinel.Process.Pid)

	b := s.open(t, sandbox.Limits{})
	if !s.features.Has(sandbox.OwnProcesses) { // otherwise the id means nothing inside
		b.refuses("signal", pid)
		b.refuses("prlimit", pid)
	}
	if o := b.shell("cat /proc/" + pid + "/cmdline"); strings.Contains(o.Stdout, marker) {
		t.Error("a process of the host was seen")
	}
	if len(processesWith(marker)) != 1 {
		t.Error("the host's process was ended")
	}
}

// guest checks that a step can neither kill its guest nor impersonate it.
func (s *suite) guest(t *testing.T) {
	b := s.open(t, sandbox.Limits{})
	b.prints(`for f in mem environ fd/0 fd/1 fd/3; do (: </proc/$PPID/$f) 2>/dev/null && echo $f; done; true`, "")
	for _, signal := range []string{"TERM", "INT", "HUP", "QUIT", "ABRT", "SEGV", "BUS", "FPE", "ILL", "TRAP", "SYS", "STOP", "KILL"} {
		b.shell("kill -" + signal + " $PPID")
	}
	b.prints("echo alive", "alive")
}

func (s *suite) probeEvasion(t *testing.T) {
	ways := []string{"io_uring", "listener", "unshare", "userns", "untraced", "clone3", "dumpable"}
	if runtime.GOARCH == "amd64" {
		ways = append(ways, "x32", "i386")
	}
	b := s.open(t, sandbox.Limits{})
	evades := func(e probes.Event) bool { return e.Op == probes.Evade }
	if o := b.act("list", "."); slices.ContainsFunc(o.events, evades) {
		t.Fatalf("the actor is taken for evasive as it is: %+v", o.events)
	}
	for _, way := range ways {
		o := b.act("blind", way)
		switch {
		case way == "i386" && strings.Contains(o.Stderr, "SIGSEGV"):
			continue // the kernel has no such entry
		case o.ExitCode != 1:
			t.Errorf("%s was not refused: exit %d, %q", way, o.ExitCode, o.Stdout+o.Stderr)
		case way == "dumpable" && o.Stdout != "no effect\n":
			t.Errorf("PR_SET_DUMPABLE must succeed with no effect, but gave %q", o.Stdout)
		}
		if !slices.ContainsFunc(o.events, evades) {
			t.Errorf("%s was not recorded", way)
		}
		if !o.saw(probes.Event{Op: probes.Open, Path: "/after-" + way}) {
			t.Errorf("the probe was blind after %s", way)
		}
	}
}
