package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/guest/session"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/sandboxtest"
)

func TestConformance(t *testing.T) {
	full := func(t *testing.T) {
		t.Helper()
		needNamespaces(t)
		sandboxtest.Run(t, New(), "ptrace")
	}
	reduced := func(t *testing.T) {
		t.Helper()
		needReduced(t)
		sandboxtest.Run(t, New(), "ptrace")
	}
	on(t, "ordinary", false, full)
	on(t, "ordinary", true, full)
	on(t, "refusing", false, reduced)
	on(t, "powerless", os.Geteuid() == 0 || os.Geteuid() == unprivileged, reduced)
}

func needNamespaces(tb testing.TB) {
	tb.Helper()
	testenv.Sandbox(tb)
	if f, err := New().Check(tb.Context()); err != nil || !f.Has(sandbox.OwnFiles) {
		testenv.Missing(tb, "this host refuses user namespaces")
	}
}

func needReduced(t *testing.T) {
	t.Helper()
	f, err := New().Check(t.Context())
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	if f&^sandbox.CapsMemory != 0 {
		t.Fatalf("features %b are claimed with no namespaces", f)
	}
}

func open(tb testing.TB, guest string) *session.Session {
	tb.Helper()
	testenv.Sandbox(tb)
	s, err := session.Open(tb.Context(), New(), session.Options{Spec: sandbox.Spec{Guest: guest}})
	must(tb, err)
	tb.Cleanup(func() { _, _ = s.Close() })
	return s
}

// shell returns all that a script prints.
func shell(tb testing.TB, s *session.Session, script string) string {
	tb.Helper()
	r, err := s.Run(tb.Context(), session.Step{
		Argv: []string{"bash", "-c", script}, Timeout: time.Minute,
		Env: []string{"PATH=" + s.Info().Path, "HOME=" + s.Info().Home},
	}, func(probes.Event) {})
	must(tb, err)
	return strings.TrimSpace(r.Stdout + r.Stderr)
}

func TestReducedModeSaysSo(t *testing.T) {
	on(t, "refusing", false, func(t *testing.T) {
		t.Helper()
		needReduced(t)
		s := open(t, testenv.Binary(t))
		if notices := strings.Join(s.Info().Notices, "\n"); !strings.Contains(notices, "network not observed") || !strings.Contains(notices, "sysctl -w") {
			t.Errorf("the notices are %q", notices)
		}
	})
}

func TestScratchIsRemoved(t *testing.T) {
	test := func(t *testing.T) {
		t.Helper()
		needReduced(t)
		s := open(t, testenv.Binary(t))
		shell(t, s, "mkdir -p a/b; umask 477; mkdir a/b/c a/b/c/d; umask 777; mkdir a/e")
		_, err := s.Close()
		must(t, err)
		if _, err := os.Lstat(filepath.Dir(s.Info().Home)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the sandbox's folder is left: %v", err)
		}
	}
	on(t, "refusing", false, test)
	on(t, "refusing", true, test)
}

func TestRefusesWithNeither(t *testing.T) {
	on(t, "bare", false, func(t *testing.T) {
		t.Helper()
		_, checkErr := New().Check(t.Context())
		_, startErr := New().Start(t.Context(), sandbox.Spec{Guest: testenv.Binary(t)})
		for _, err := range []error{checkErr, startErr} {
			if f, ok := errors.AsType[*fault.Error](err); !ok || f.Code != fault.NoSandbox || f.Hint == "" {
				t.Errorf("got %v, want a refusal with a fix", err)
			}
		}
	})
}

func TestFix(t *testing.T) {
	for _, c := range []struct{ file, value, want string }{
		{"kernel/apparmor_restrict_unprivileged_userns", "1\n", "{ userns, }' | sudo tee /etc/apparmor.d/skilltest"},
		{"kernel/unprivileged_userns_clone", "0\n", "sysctl -w kernel.unprivileged_userns_clone=1"},
		{"user/max_user_namespaces", "0\n", "sysctl -w user.max_user_namespaces=15000"},
		{"user/max_user_namespaces", "100\n", "container"},
	} {
		got := namespaceHint(syscall.EPERM, func(name string) ([]byte, error) {
			if name == "/proc/sys/"+c.file {
				return []byte(c.value), nil
			}
			return nil, fs.ErrNotExist
		})
		if !strings.Contains(got, c.want) {
			t.Errorf("with %s at %q the fix is %q", c.file, c.value, got)
		}
	}
}

// TestGuestIsPowerless looks from outside at each of the guest's threads, since
// it drops its privileges without an exec.
func TestGuestIsPowerless(t *testing.T) {
	needNamespaces(t)
	guest := filepath.Join(t.TempDir(), "skilltest")
	copyFile(t, testenv.Binary(t), guest, 0o700)
	if got := shell(t, open(t, guest), "echo runs"); got != "runs" {
		t.Errorf("a private binary gives %q", got)
	}

	in, err := New().Start(t.Context(), sandbox.Spec{Guest: guest})
	must(t, err)
	defer in.Close()
	scope, _ := in.Scope()
	threads, _ := filepath.Glob("/proc/" + strconv.Itoa(scope.GuestPID) + "/task/*/status")
	if len(threads) < 2 {
		t.Fatalf("the guest's threads are %q", threads)
	}
	for _, thread := range threads {
		status, err := os.ReadFile(thread)
		must(t, err)
		for _, want := range []string{"CapPrm:\t0000000000000000", "CapAmb:\t0000000000000000", "NoNewPrivs:\t1"} {
			if !strings.Contains(string(status), want) {
				t.Errorf("%s lacks %q", thread, want)
			}
		}
		if strings.Contains(string(status), "Uid:\t0\t") {
			t.Errorf("%s is root's", thread)
		}
	}
}

func TestHostTreesAreReadOnly(t *testing.T) {
	needNamespaces(t)
	got := shell(t, open(t, testenv.Binary(t)), `awk '$6 !~ /^ro/ {print $5}' /proc/self/mountinfo | sort | xargs`)
	if want := "/dev/pts /dev/shm /home/alex /proc /tmp /var/tmp"; got != want {
		t.Errorf("the writable mounts are %q, want %q", got, want)
	}
}

func TestDeathOfTheGuestIsNamed(t *testing.T) {
	needNamespaces(t)
	in, err := New().Start(t.Context(), sandbox.Spec{Guest: testenv.Binary(t)})
	must(t, err)
	scope, _ := in.Scope()
	must(t, syscall.Kill(scope.GuestPID, syscall.SIGKILL))
	if death, err := in.Close(); err != nil || !strings.Contains(death.Cause, "killed") {
		t.Errorf("got %+v, %v", death, err)
	}
}

func TestFailedStart(t *testing.T) {
	needNamespaces(t)
	for _, guest := range []string{filepath.Join(t.TempDir(), "absent"), testenv.Program(t, "false")} {
		if _, err := New().Start(t.Context(), sandbox.Spec{Guest: guest}); err == nil || fault.From(err).Code != fault.NoSandbox {
			t.Errorf("%s as the guest gives %v", guest, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := New().Start(ctx, sandbox.Spec{Guest: testenv.Binary(t)}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled start gives %v", err)
	}
}

// BenchmarkSandbox compares the life of a sandbox, with one step, to bubblewrap's.
func BenchmarkSandbox(b *testing.B) {
	needNamespaces(b)
	guest, bwrap := testenv.Binary(b), testenv.Program(b, "bwrap")
	var ours, theirs time.Duration
	for b.Loop() {
		start := time.Now()
		s := open(b, guest)
		shell(b, s, "echo")
		_, err := s.Close()
		must(b, err)
		middle := time.Now()
		must(b, exec.Command(bwrap, "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true").Run())
		ours, theirs = ours+middle.Sub(start), theirs+time.Since(middle)
	}
	b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(float64(ours)/float64(theirs), "×bwrap")
}
