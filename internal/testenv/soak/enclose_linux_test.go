package soak

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes/ebpf"
)

// The soak runs in namespaces of its own, with its own /tmp and control group
// and no uplink. So it can kill and clean nothing but what it started, and all
// that it finds there at the end was left by skilltest.

const (
	rootVar   = "SKILLTEST_SOAK_ROOT"   // the folder that becomes /tmp
	cgroupVar = "SKILLTEST_SOAK_CGROUP" // the group in which sandboxes make theirs
)

// What enclose provides.
const (
	binary       = "/tmp/skilltest"
	engineScript = "/tmp/engine.sh"
	pristine     = "/tmp/pristine" // a cache that shares its files with the user's: never write to one
)

func enclosed() bool { return os.Getenv(rootVar) != "" }

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// enclose runs the test again, inside.
func enclose(t *testing.T) {
	t.Helper()
	if os.Getuid() != 0 {
		t.Skip("only root can start an engine and mount disks")
	}
	for _, program := range []string{"dockerd", "docker", "ip", "ldd"} {
		testenv.Program(t, program)
	}
	probe, err := ebpf.Load()
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	must(t, probe.Close())

	root := t.TempDir()
	shared, err := cache.Dir()
	must(t, err, os.Chmod(root, 0o777|fs.ModeSticky),
		copyFile(testenv.Binary(t), filepath.Join(root, filepath.Base(binary))),
		copyFile("../../../scripts/engine.sh", filepath.Join(root, filepath.Base(engineScript))))
	if linkShelves(t, shared, filepath.Join(root, filepath.Base(pristine), "skilltest")) < len(testenv.BootCacheStores) {
		testenv.Missing(t, "the VM has no boot files; run skilltest image build")
	}

	parent, member := newCgroup(t)
	// The shell stays as the first process, which has to reap orphans.
	const script = `echo 0 >"$0/cgroup.procs" && mount --make-rprivate / && mount -t proc proc /proc && ip link set lo up && "$@"; exit $?`
	cmd := exec.Command("sh", "-c", script, member, os.Args[0], "-test.run=^TestSoak$", "-test.v="+strconv.FormatBool(testing.Verbose()),
		fmt.Sprint("-soak.seed=", *seed), fmt.Sprint("-soak.runs=", *runs))
	cmd.Env = append(os.Environ(), rootVar+"="+root, cgroupVar+"="+parent, "TMPDIR=/tmp", "XDG_CACHE_HOME="+pristine)
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET,
		Pdeathsig:  syscall.SIGKILL,
	}
	must(t, cmd.Run())
}

// newCgroup returns a group that sandboxes will take for their parent if
// skilltest is in member.
func newCgroup(t *testing.T) (parent, member string) {
	t.Helper()
	top, v1 := "/sys/fs/cgroup", false
	own, err := os.ReadFile("/proc/self/cgroup")
	must(t, err)
	for line := range strings.Lines(string(own)) {
		if _, group, ok := strings.Cut(strings.TrimSpace(line), ":memory:"); ok {
			top, v1 = filepath.Join(top, "memory", group), true
		}
	}
	if parent, err = os.MkdirTemp(top, "soak"); err != nil { //nolint:usetesting // it is a control group
		testenv.Missing(t, err.Error())
	}
	t.Cleanup(func() {
		children, _ := os.ReadDir(parent)
		for _, child := range children {
			_ = syscall.Rmdir(filepath.Join(parent, child.Name())) // most are files
		}
		must(t, syscall.Rmdir(parent))
	})
	if v1 {
		return parent, parent
	}
	member = filepath.Join(parent, "soak")
	if err := errors.Join(os.Mkdir(member, 0o700), os.WriteFile(filepath.Join(parent, "cgroup.subtree_control"), []byte("+memory"), 0)); err != nil {
		testenv.Missing(t, err.Error())
	}
	return parent, member
}

// linkShelves gives the cache at to the boot files of the one at from, and
// returns how many entries there were.
func linkShelves(t *testing.T, from, to string) (entries int) {
	t.Helper()
	for _, name := range testenv.BootCacheStores {
		list, err := cache.Store(filepath.Join(from, name)).List()
		must(t, err)
		for _, entry := range list {
			dir := filepath.Join(to, name, entry.Key)
			must(t, os.MkdirAll(dir, 0o700), copyFile(entry.Path("manifest.json"), filepath.Join(dir, "manifest.json")))
			for file := range entry.Files {
				if os.Link(entry.Path(file), filepath.Join(dir, file)) != nil {
					must(t, copyFile(entry.Path(file), filepath.Join(dir, file)))
				}
			}
			entries++
		}
	}
	return entries
}

func copyFile(from, to string) error {
	if said, err := exec.Command("cp", "-pL", from, to).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}
