package testenv

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// libvirtVar names the folder of a test's daemon, which that test's children share.
const libvirtVar = "SKILLTEST_TEST_LIBVIRT"

// BootCacheStores are the folders of the cache that take a network or minutes to fill.
var BootCacheStores = [...]string{"images", "vm-kernels", "vm-disks"}

// Libvirt returns the environment in which skilltest starts a libvirt daemon for
// this test alone, and keeps its saved machines in a scratch cache. The boot
// files are those of the ordinary cache. The daemon ends with the test.
//
// The first run boots a machine, so subtests should share one environment.
func Libvirt(tb testing.TB) (env []string) {
	tb.Helper()
	Sandbox(tb)
	if runtime.GOOS != "linux" {
		tb.Skip("a VM needs a Linux host")
	}
	dir := os.Getenv(libvirtVar)
	if dir == "" {
		dir = libvirtHome(tb)
	}
	return []string{
		libvirtVar + "=" + dir, "LIBVIRT_DEFAULT_URI=",
		"XDG_RUNTIME_DIR=" + dir, "XDG_CONFIG_HOME=" + dir, "XDG_CACHE_HOME=" + filepath.Join(dir, "cache"),
	}
}

// UseLibvirt gives the rest of the test, and its children, the environment of Libvirt.
func UseLibvirt(tb testing.TB) {
	tb.Helper()
	for _, variable := range Libvirt(tb) {
		name, value, _ := strings.Cut(variable, "=")
		tb.Setenv(name, value)
	}
}

func libvirtHome(tb testing.TB) string {
	tb.Helper()
	ordinary, err := os.UserCacheDir()
	if err != nil {
		Missing(tb, err.Error())
	}
	dir, err := os.MkdirTemp("/tmp", "vm") //nolint:usetesting // a socket's path must be short
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		KillDaemons(tb, dir)
		os.RemoveAll(dir)
	})
	cache := filepath.Join(dir, "cache", "skilltest")
	if err := os.MkdirAll(cache, 0o700); err != nil {
		tb.Fatal(err)
	}
	for _, name := range BootCacheStores {
		store := filepath.Join(ordinary, "skilltest", name)
		if entries, _ := filepath.Glob(filepath.Join(store, "*", "manifest.json")); len(entries) == 0 {
			Missing(tb, "the VM has no boot files; run skilltest image build")
		}
		if err := os.Symlink(store, filepath.Join(cache, name)); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

// KillDaemons kills each process that has a pid file below dir, and that was
// started with dir in its arguments or its environment.
func KillDaemons(tb testing.TB, dir string) {
	tb.Helper()
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) != ".pid" {
			return nil
		}
		text, _ := os.ReadFile(path)
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		ours := func() bool {
			args, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "cmdline"))
			env, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "environ"))
			return bytes.Contains(append(args, env...), []byte(dir))
		}
		if process, err := os.FindProcess(pid); err == nil && ours() && process.Kill() == nil {
			for end := time.Now().Add(time.Minute); ours() && time.Now().Before(end); {
				time.Sleep(10 * time.Millisecond)
			}
		}
		return nil
	})
}
