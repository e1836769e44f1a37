package worktree

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/testenv"
)

// These tests meet other hosts and users by running the test binary again,
// under a seccomp filter that refuses what such a host would.

// hostVar names the kind of host that this process is to be on.
const hostVar = "SKILLTEST_TEST_HOST"

// A refusal fails a call, or with flag set only if its first argument has it.
type refusal struct {
	call, flag uint32
	errno      unix.Errno
}

var noUserNamespaces = []refusal{
	{unix.SYS_CLONE, unix.CLONE_NEWUSER, unix.EPERM},
	{unix.SYS_UNSHARE, unix.CLONE_NEWUSER, unix.EPERM},
}

var hosts = map[string][]refusal{
	"ordinary": nil,
	"refusing": noUserNamespaces,
	// As Ubuntu's AppArmor rule has it: the namespace is made, and is useless.
	"powerless": {{unix.SYS_MOUNT, 0, unix.EACCES}, {unix.SYS_OPEN_TREE, 0, unix.EPERM}, {unix.SYS_SETHOSTNAME, 0, unix.EPERM}},
	"bare":      append([]refusal{{unix.SYS_LANDLOCK_CREATE_RULESET, 0, unix.ENOSYS}}, noUserNamespaces...),
}

func TestMain(m *testing.M) {
	if err := refuse(hosts[os.Getenv(hostVar)]); err != nil {
		fmt.Fprintln(os.Stderr, "installing the host's filter:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func refuse(refusals []refusal) error {
	if refusals == nil {
		return nil
	}
	const load, ret, firstArgument = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_RET | unix.BPF_K, 16
	var filter []unix.SockFilter
	for _, r := range refusals {
		flagged := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: r.flag}
		if r.flag != 0 {
			flagged.Jf = 1
		}
		filter = append(filter,
			unix.SockFilter{Code: load},
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: r.call, Jf: 3},
			unix.SockFilter{Code: load, K: firstArgument},
			flagged,
			unix.SockFilter{Code: ret, K: unix.SECCOMP_RET_ERRNO | uint32(r.errno)})
	}
	filter = append(filter, unix.SockFilter{Code: ret, K: unix.SECCOMP_RET_ALLOW})

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

// unprivileged is the user that root runs the tests as. It has no account.
const unprivileged = 54321

// on runs body as a subtest on a kind of host, as this user or an unprivileged one.
func on(t *testing.T, host string, dropRoot bool, body func(*testing.T)) {
	t.Helper()
	name := host
	if dropRoot {
		name += "-unprivileged"
	}
	t.Run(name, func(t *testing.T) {
		if os.Getenv(hostVar) != "" {
			body(t)
			return
		}
		if dropRoot && os.Geteuid() != 0 {
			t.Skip("this user is unprivileged already")
		}
		if _, err := New().Check(t.Context()); err != nil {
			testenv.Missing(t, err.Error())
		}
		dir := sharedFolder(t)
		self := filepath.Join(dir, "worktree.test")
		copyFile(t, "/proc/self/exe", self, 0o755)

		cmd := exec.Command(self, "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), hostVar+"="+host,
			testenv.Prebuild(t, dir, "cmd/skilltest", "sandbox/sandboxtest/internal/actor"))
		if dropRoot {
			home := filepath.Join(dir, "home")
			must(t, cmp.Or(os.Mkdir(home, 0o700), os.Chown(home, unprivileged, unprivileged)))
			cmd.Env = append(cmd.Env, "HOME="+home, "TMPDIR=/tmp")
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: unprivileged, Gid: unprivileged}}
		}
		t.Parallel() // only now, as a fork elsewhere would hold the copies open for writing
		out, err := cmd.CombinedOutput()
		switch {
		case err == nil && strings.Contains(string(out), "--- SKIP: "+t.Name()+" "):
			t.Skipf("\n%s", out)
		case err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" "):
			t.Errorf("%v\n%s", err, out)
		}
	})
}

// sharedFolder returns a folder that other users can enter.
func sharedFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "worktree-test") //nolint:usetesting // t.TempDir is closed to other users
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o755))
	return dir
}

func copyFile(t *testing.T, from, to string, mode os.FileMode) {
	t.Helper()
	data, err := os.ReadFile(from)
	must(t, err)
	must(t, os.MkdirAll(filepath.Dir(to), 0o755))
	must(t, os.WriteFile(to, data, mode))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
