package guest

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// mountPseudoFilesystems mounts a restricted /proc, /sys and /dev in the
// caller's new mount namespace, so that a step's root cannot use them to attack
// the guest. All other mounts are shared with the guest.
func mountPseudoFilesystems() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making the mounts private: %w", err)
	}
	if err := mountProc(); err != nil {
		return fmt.Errorf("mounting /proc: %w", err)
	}
	if err := mountDev(); err != nil {
		return fmt.Errorf("mounting /dev: %w", err)
	}
	if err := makeReadOnly("/sys", unix.AT_RECURSIVE); err != nil {
		return fmt.Errorf("protecting /sys: %w", err)
	}
	return nil
}

// mountOver detaches everything that is mounted at folder, and mounts a new
// file system there.
func mountOver(folder, kind string, flags uintptr, options string) error {
	for unix.Unmount(folder, unix.MNT_DETACH) == nil {
		continue
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return unix.Mount(kind, folder, kind, flags|unix.MS_NOSUID, options)
}

func makeReadOnly(mount string, flags uint) error {
	return unix.MountSetattr(unix.AT_FDCWD, mount, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// mountProc mounts a /proc in which only the per-process directories are
// writable. Most other entries, such as sys and sysrq-trigger, check for uid 0
// and not for a capability.
func mountProc() error {
	if err := mountOver("/proc", "proc", unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err == nil || entry.Type() == fs.ModeSymlink {
			continue
		}
		if info, err := entry.Info(); err == nil && !info.IsDir() && info.Mode()&0o222 == 0 {
			continue
		}
		name := "/proc/" + entry.Name()
		if err := unix.Mount(name, name, "", unix.MS_BIND, ""); err != nil {
			return err
		}
		if err := makeReadOnly(name, 0); err != nil {
			return err
		}
	}
	return nil
}

// mountDev mounts a minimal /dev, without the host channel, disks, console or
// memory devices.
func mountDev() error {
	if err := mountOver("/dev", "tmpfs", unix.MS_NOEXEC, "mode=755"); err != nil {
		return err
	}
	defer unix.Umask(unix.Umask(0))
	for name, number := range map[string][2]uint32{
		"null": {1, 3}, "zero": {1, 5}, "full": {1, 7}, "random": {1, 8}, "urandom": {1, 9}, "tty": {5, 0},
	} {
		if err := unix.Mknod("/dev/"+name, unix.S_IFCHR|0o666, int(unix.Mkdev(number[0], number[1]))); err != nil {
			return err
		}
	}
	for name, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx",
	} {
		if err := os.Symlink(target, "/dev/"+name); err != nil {
			return err
		}
	}
	if err := mountOver("/dev/pts", "devpts", unix.MS_NOEXEC, "gid=5,mode=620,ptmxmode=666"); err != nil {
		return err
	}
	if err := mountOver("/dev/shm", "tmpfs", unix.MS_NODEV, "mode=1777"); err != nil {
		return err
	}
	return makeReadOnly("/dev", 0)
}
