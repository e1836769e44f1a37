package machine

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/sandbox"
)

// Folders of the initramfs.
const (
	lowerDir   = "/lower"
	scratchDir = "/scratch"
	upperDir   = scratchDir + "/upper"
	workDir    = scratchDir + "/work"
	rootDir    = "/root"
)

const (
	diskDevice    = "/dev/vda"
	layerDevice   = "/dev/vdb"
	noSuidDevExec = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
)

// mounts are made in this order. One with no kind is only a folder.
var mounts = []struct {
	source, target, kind string
	flags                uintptr
	options              string
}{
	{"udev", "/dev", "devtmpfs", unix.MS_NOSUID, ""},
	{diskDevice, lowerDir, "squashfs", unix.MS_RDONLY, ""},
	{"tmpfs", scratchDir, "tmpfs", 0, "mode=700"},
	{target: upperDir},
	{target: workDir},
	{"overlay", rootDir, "overlay", unix.MS_NODEV | unix.MS_NOATIME, "lowerdir=" + lowerDir + ",upperdir=" + upperDir + ",workdir=" + workDir},
	{"udev", rootDir + "/dev", "devtmpfs", unix.MS_NOSUID, ""},
	{"proc", rootDir + "/proc", "proc", noSuidDevExec, ""},
	{"sysfs", rootDir + "/sys", "sysfs", noSuidDevExec, ""},
	{"cgroup2", rootDir + "/sys/fs/cgroup", "cgroup2", noSuidDevExec, ""},
}

// A root holds open the parts of the overlay, to which no path leads any more.
type root struct {
	upper, lower, scratch *os.File
	prefixes              []string // where the layer is, if there is one
}

// enterRoot makes the disk, under an overlay in memory, this process's root.
func enterRoot() (r root, err error) {
	for _, m := range mounts {
		err := os.MkdirAll(m.target, 0o755)
		if err == nil && m.kind != "" {
			err = unix.Mount(m.source, m.target, m.kind, m.flags, m.options)
		}
		if err != nil {
			return root{}, fmt.Errorf("mounting %s at %s: %w", m.source, m.target, err)
		}
	}
	if _, err := os.Stat(layerDevice); err == nil {
		const target = rootDir + sandbox.LayerDir
		if err := errors.Join(os.MkdirAll(target, 0o755),
			unix.Mount(layerDevice, target, "squashfs", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV, "")); err != nil {
			return root{}, fmt.Errorf("mounting the layer: %w", err)
		}
		r.prefixes = []string{sandbox.LayerDir}
	}
	for dir, file := range map[string]**os.File{upperDir: &r.upper, lowerDir: &r.lower, scratchDir: &r.scratch} {
		if *file, err = os.Open(dir); err != nil {
			return root{}, err
		}
	}
	if err := leaveInitramfs(); err != nil {
		return root{}, fmt.Errorf("changing the root: %w", err)
	}
	return r, nil
}

// leaveInitramfs changes this process's root to rootDir, and leaves the
// kernel's threads in the initramfs.
//
// Init starts out sharing its root with the kernel's threads, which run helpers
// such as /sbin/modprobe and /sbin/request-key with every privilege. If their
// root changed too, root in a step could supply those programs.
func leaveInitramfs() error {
	// Read-only, since /proc/self/exe still leads to init's own file.
	if err := unix.Mount("", "/", "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, ""); err != nil {
		return err
	}
	if _, _, errno := syscall.AllThreadsSyscall(unix.SYS_UNSHARE, unix.CLONE_FS, 0, 0); errno != 0 {
		return errno
	}
	if err := onAllThreads(unix.SYS_CHDIR, rootDir); err != nil {
		return err
	}
	// On top of the old root, the new one is where any way out of a chroot ends.
	if err := unix.Mount(".", "/", "", unix.MS_MOVE, ""); err != nil {
		return err
	}
	return onAllThreads(unix.SYS_CHROOT, ".")
}

func onAllThreads(call uintptr, path string) error {
	text := []byte(path + "\x00")
	if _, _, errno := syscall.AllThreadsSyscall(call, uintptr(unsafe.Pointer(&text[0])), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// resize bounds what can be written to the root, in bytes.
func (r root) resize(size int64) error {
	fs, err := unix.Fspick(int(r.scratch.Fd()), "", unix.FSPICK_EMPTY_PATH|unix.FSPICK_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(fs)
	return errors.Join(unix.FsconfigSetString(fs, "size", strconv.FormatInt(size, 10)), unix.FsconfigReconfigure(fs))
}
