package guest_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest"
	"github.com/skilltest/skilltest/internal/guest/session"
	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/host/reexec"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
)

func TestMain(m *testing.M) {
	if code, ok := reexec.Run(os.Args); ok {
		os.Exit(code)
	}
	os.Exit(m.Run())
}

// setUp prepares the test's namespaces and becomes the guest, as PID 1.
var setUp = reexec.Register("test-set-up", func(args []string) error {
	var c guest.Config
	if err := json.Unmarshal([]byte(args[0]), &c); err != nil {
		return err
	}
	err := errors.Join(unix.Mount("proc", "/proc", "proc", 0, ""), loopbackUp())
	if !c.Reduced {
		err = errors.Join(err, unix.Mount("tmpfs", "/home", "tmpfs", 0, ""), unix.Mount("tmpfs", "/tmp", "tmpfs", 0, ""))
	}
	if err != nil {
		return err
	}
	return unix.Exec("/proc/self/exe", append([]string{"guest"}, guest.Args(c)...), []string{"GORACE=atexit_sleep_ms=0"})
})

func loopbackUp() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// A box is the least driver that can hold a guest, and its own instance.
type box struct {
	tb     testing.TB
	config guest.Config
	cmd    *exec.Cmd
	stream *os.File
}

func (*box) Name() string                                    { return "test" }
func (*box) Check(context.Context) (sandbox.Features, error) { return 0, nil }
func (*box) Features() sandbox.Features                      { return 0 }
func (*box) Scope() (probes.Scope, bool)                     { return probes.Scope{}, false }
func (b *box) Stream() io.ReadWriteCloser                    { return b.stream }
func (b *box) Close() (sandbox.Death, error)                 { return sandbox.Death{}, b.cmd.Wait() }

func (b *box) Start(context.Context, sandbox.Spec) (sandbox.Instance, error) {
	testenv.Sandbox(b.tb)
	config, err := json.Marshal(b.config)
	if err != nil {
		return nil, err
	}
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "guest")
	defer theirs.Close()
	b.stream = os.NewFile(uintptr(ends[0]), "host")
	b.cmd = exec.Command("/proc/self/exe", setUp, string(config))
	b.cmd.Stdin, b.cmd.Stdout, b.cmd.Stderr = theirs, theirs, os.Stderr
	b.cmd.ExtraFiles = []*os.File{9: os.Stderr} // as a careless driver might leave
	b.cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: wire.UID, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: wire.GID, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE},
	}
	if sys := b.cmd.SysProcAttr; b.config.User != nil {
		ids := []syscall.SysProcIDMap{{Size: 1}, {ContainerID: wire.UID, HostID: 61_999, Size: 1}}
		sys.UidMappings, sys.GidMappings, sys.GidMappingsEnableSetgroups, sys.AmbientCaps = ids, ids, true, nil
	}
	if err := b.cmd.Start(); err != nil {
		testenv.Missing(b.tb, "user namespaces: "+err.Error())
	}
	return b, nil
}

func ordinary() guest.Config {
	return guest.Config{
		Home: wire.Home, Tmp: "/tmp", Path: "/usr/bin:/bin", DNS: true,
		Landlock: &guest.Landlock{
			Read:  []string{"/usr", "/bin", "/lib", "/lib64", "/etc", "/proc", "/dev/zero", "/absent"},
			Write: []string{"/dev/null"},
		},
	}
}

func otherUser(t *testing.T) guest.Config {
	t.Helper()
	if os.Getuid() != 0 {
		t.Skip("only root can map a second user")
	}
	c := ordinary()
	c.User, c.Landlock = &guest.User{UID: wire.UID, GID: wire.GID}, nil
	return c
}

func reduced(t *testing.T) guest.Config {
	t.Helper()
	c := ordinary()
	c.Reduced, c.DNS, c.Remove = true, false, filepath.Join(t.TempDir(), "scratch")
	c.Home, c.Tmp = c.Remove+"/home", c.Remove+"/tmp"
	return c
}

func open(tb testing.TB, c guest.Config) *session.Session {
	tb.Helper()
	s, err := session.Open(tb.Context(), &box{tb: tb, config: c}, session.Options{Probe: session.Ptrace})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if _, err := s.Close(); err != nil {
			tb.Errorf("the guest did not end in order: %v", err)
		}
	})
	return s
}

// An outcome is all the evidence of one step.
type outcome struct {
	session.Result
	events []probes.Event
}

func run(tb testing.TB, s *session.Session, step session.Step) (o outcome) {
	tb.Helper()
	var err error
	o.Result, err = s.Run(tb.Context(), step, func(e probes.Event) { o.events = append(o.events, e) })
	if err != nil || o.BlindReason != "" {
		tb.Fatalf("%.200q: %v %s", step.Argv, err, o.BlindReason)
	}
	return o
}

func bash(script string) session.Step {
	return session.Step{Argv: []string{"bash", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}}
}

// output runs a script that must succeed.
func output(tb testing.TB, s *session.Session, script string) string {
	tb.Helper()
	o := run(tb, s, bash(script))
	if o.ExitCode != 0 {
		tb.Fatalf("%s: exit code %d: %s", script, o.ExitCode, o.Stderr)
	}
	return o.Stdout
}
