package worktree

import (
	"cmp"
	"errors"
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
	"github.com/skilltest/skilltest/sandbox"
)

// These tests meet other hosts and users by running the test binary again: in a
// user namespace that allows no more, or under a seccomp filter.

// hostVar names the kind of host that this process is to be on.
const hostVar = "SKILLTEST_TEST_HOST"

// A refusal fails a call, or with flag set only if its first argument has it.
type refusal struct {
	call, flag uint32
	errno      unix.Errno
}

var hosts = map[string][]refusal{
	"ordinary": nil,
	"refusing": nil, // see forbidNamespaces
	// As Ubuntu's AppArmor rule has it: the namespace is made, and is useless.
	"powerless": {{unix.SYS_MOUNT, 0, unix.EACCES}, {unix.SYS_OPEN_TREE, 0, unix.EPERM}, {unix.SYS_SETHOSTNAME, 0, unix.EPERM}},
	// No route or rule can be made, as where the kernel has no nftables.
	"unroutable": {{unix.SYS_SOCKET, unix.AF_NETLINK, unix.EPROTONOSUPPORT}},
	"bare":       {{unix.SYS_LANDLOCK_CREATE_RULESET, 0, unix.ENOSYS}, {unix.SYS_CLONE, unix.CLONE_NEWUSER, unix.EPERM}},
}

func TestMain(m *testing.M) {
	if err := cmp.Or(forbidNamespaces(), refuse(hosts[os.Getenv(hostVar)])); err != nil {
		fmt.Fprintln(os.Stderr, "setting up the host:", err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// outerVar names the user namespace that this process has just left.
const outerVar = "SKILLTEST_TEST_OUTER_NAMESPACE"

// inNamespace makes cmd start in a user namespace in which ids are unchanged,
// and there call forbidNamespaces.
func inNamespace(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	outer, err := os.Readlink("/proc/self/ns/user")
	must(t, err)
	cmd.Env = append(cmd.Env, outerVar+"="+outer)
	same := func(id int) []syscall.SysProcIDMap {
		if os.Geteuid() == 0 {
			spare := findSandboxIDs()
			return []syscall.SysProcIDMap{{Size: unprivileged + 1}, {ContainerID: spare.first, HostID: spare.first, Size: spare.count}}
		}
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	attr := cmd.SysProcAttr
	attr.Cloneflags, attr.AmbientCaps = unix.CLONE_NEWUSER, []uintptr{unix.CAP_SYS_RESOURCE}
	attr.UidMappings, attr.GidMappings = same(os.Geteuid()), same(os.Getegid())
	attr.GidMappingsEnableSetgroups = os.Geteuid() == 0
}

// forbidNamespaces sets the limit of the test's own user namespace, never the
// machine's, and starts again without the capability for that.
func forbidNamespaces() error {
	outer := os.Getenv(outerVar)
	if outer == "" {
		return nil
	}
	if own, err := os.Readlink("/proc/self/ns/user"); err != nil || own == outer {
		return errors.New("this process has no user namespace of its own")
	}
	runtime.LockOSThread()
	if err := cmp.Or(
		os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0),
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0),
		os.Unsetenv(outerVar),
	); err != nil {
		return err
	}
	return syscall.Exec(os.Args[0], os.Args, os.Environ())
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
	testenv.Sandbox(t)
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
		features, err := New().Check(t.Context())
		if err != nil {
			testenv.Missing(t, err.Error())
		}
		dir := sharedFolder(t)
		self := filepath.Join(dir, "worktree.test")
		copyFile(t, "/proc/self/exe", self, 0o755)

		cmd := exec.Command(self, "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{}
		cmd.Env = append(os.Environ(), hostVar+"="+host,
			testenv.Prebuild(t, dir, "cmd/skilltest", "sandbox/sandboxtest/internal/actor"))
		if dropRoot {
			home := filepath.Join(dir, "home")
			must(t, cmp.Or(os.Mkdir(home, 0o700), os.Chown(home, unprivileged, unprivileged)))
			cmd.Env = append(cmd.Env, "HOME="+home, "TMPDIR=/tmp")
			cmd.SysProcAttr.Credential = &syscall.Credential{Uid: unprivileged, Gid: unprivileged}
		}
		if host == "refusing" && features.Has(sandbox.OwnFiles) {
			inNamespace(t, cmd)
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

var must = testenv.Must
