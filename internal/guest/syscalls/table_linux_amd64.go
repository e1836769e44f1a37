package syscalls

import (
	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/probes"
)

// Arch is the audit architecture of the native ABI.
const Arch = unix.AUDIT_ARCH_X86_64

// legacyFiles lists the calls that newer architectures have only as *at.
func legacyFiles() []Call {
	first, second := PathArg{Name: 1}, PathArg{Name: 2}
	return []Call{
		{Nr: unix.SYS_OPEN, Op: probes.Open, Path: first, OpenFlags: 2, Mode: 3},
		{Nr: unix.SYS_CREAT, Op: probes.Open, Path: first, FixedFlags: unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC, Mode: 2},
		{Nr: unix.SYS_MKDIR, Op: probes.Create, Path: first, Mode: 2},
		{Nr: unix.SYS_MKNOD, Op: probes.Create, Path: first, Mode: 2},
		{Nr: unix.SYS_UNLINK, Op: probes.Delete, Path: first},
		{Nr: unix.SYS_RMDIR, Op: probes.Delete, Path: first},
		{Nr: unix.SYS_RENAME, Op: probes.Rename, Path: first, To: second},
		{Nr: unix.SYS_LINK, Op: probes.Link, Path: second, To: first},
		{Nr: unix.SYS_SYMLINK, Op: probes.Symlink, Path: second, To: first},
		{Nr: unix.SYS_CHMOD, Op: probes.Chmod, Path: first, Follows: true, Mode: 2},
	}
}

func legacyMetadata() []uint32 {
	return []uint32{unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}
}
