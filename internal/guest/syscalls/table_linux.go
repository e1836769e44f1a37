package syscalls

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/probes"
)

// Table returns the rows for this architecture, in order of precedence.
func Table(reduced bool) []Call {
	if !reduced {
		return slices.Concat(files(), legacyFiles(), probeEvasion(), privileged(), signalsToInit(), network())
	}
	calls := slices.Concat(files(), legacyFiles(), probeEvasion(), privileged(), noSockets(), noMetadata(), noOtherProcesses())
	for i := range calls {
		c := &calls[i]
		c.Refused = c.Refused || c.Op == probes.Chmod // see noMetadata
	}
	return calls
}

// Foreign is the row for every call made through another ABI than [Arch], whose
// numbers and layouts the table does not describe.
func Foreign() Call { return evade(0, "foreign ABI", unix.ENOSYS) }

// IsForeign reports whether a call was made through another ABI.
func IsForeign(arch, nr uint32) bool { return arch != Arch || nr >= FirstForeign }

// FirstForeign is above every native number. x32 sets this bit in its own.
const FirstForeign = 0x40000000

func files() []Call {
	at, at3 := PathArg{1, 2}, PathArg{3, 4}
	return []Call{
		{Nr: unix.SYS_OPENAT, Op: probes.Open, Path: at, OpenFlags: 3, Mode: 4},
		{Nr: unix.SYS_OPENAT2, Op: probes.Open, Path: at, OpenHow: 3},
		{Nr: unix.SYS_EXECVE, Op: probes.Exec, Path: PathArg{Name: 1}, Argv: 2},
		{Nr: unix.SYS_EXECVEAT, Op: probes.Exec, Path: at, Argv: 3, AtFlags: 5},
		{Nr: unix.SYS_MKDIRAT, Op: probes.Create, Path: at, Mode: 3},
		{Nr: unix.SYS_MKNODAT, Op: probes.Create, Path: at, Mode: 3},
		{Nr: unix.SYS_UNLINKAT, Op: probes.Delete, Path: at},
		{Nr: unix.SYS_RENAMEAT, Op: probes.Rename, Path: at, To: at3},
		{Nr: unix.SYS_RENAMEAT2, Op: probes.Rename, Path: at, To: at3, MoveFlags: 5},
		{Nr: unix.SYS_LINKAT, Op: probes.Link, Path: at3, To: at, AtFlags: 5},
		{Nr: unix.SYS_SYMLINKAT, Op: probes.Symlink, Path: PathArg{2, 3}, To: PathArg{Name: 1}},
		{Nr: unix.SYS_FCHMOD, Op: probes.Chmod, Path: PathArg{Dir: 1}, Mode: 2},
		{Nr: unix.SYS_FCHMODAT, Op: probes.Chmod, Path: at, Follows: true, Mode: 3},
		{Nr: unix.SYS_FCHMODAT2, Op: probes.Chmod, Path: at, Follows: true, Mode: 3, AtFlags: 4},
		// ftruncate needs a descriptor whose opening for writing was reported.
		{Nr: unix.SYS_TRUNCATE, Op: probes.Truncate, Path: PathArg{Name: 1}, Follows: true},
	}
}

func network() []Call {
	return []Call{
		{Nr: unix.SYS_CONNECT, Op: probes.Connect, Addr: 2},
		{Nr: unix.SYS_BIND, Op: probes.Bind, Addr: 2},
		{Nr: unix.SYS_LISTEN, Op: probes.Listen},
		{Nr: unix.SYS_SENDTO, When: when(isNot(6, 0)), Op: probes.Send, Addr: 5},
		{Nr: unix.SYS_SENDMSG, Op: probes.Send, Messages: 2},
		{Nr: unix.SYS_SENDMMSG, Op: probes.Send, Messages: 2, Count: 3},
	}
}

// probeEvasion lists the calls that would let a process act without a probe
// seeing it.
func probeEvasion() []Call {
	return []Call{
		// ENOSYS makes runtimes use their fallbacks for old kernels.
		evade(unix.SYS_IO_URING_SETUP, "io_uring_setup", unix.ENOSYS),
		evade(unix.SYS_IO_URING_ENTER, "io_uring_enter", unix.ENOSYS),
		evade(unix.SYS_IO_URING_REGISTER, "io_uring_register", unix.ENOSYS),
		// Its flags are in memory, where a filter cannot test them.
		evade(unix.SYS_CLONE3, "clone3", unix.ENOSYS),
		evade(unix.SYS_CLONE, "clone(CLONE_UNTRACED)", unix.EPERM, has(1, unix.CLONE_UNTRACED)),
		evade(unix.SYS_CLONE, "clone(CLONE_NEWUSER)", unix.EPERM, has(1, unix.CLONE_NEWUSER)),
		evade(unix.SYS_UNSHARE, "unshare(CLONE_NEWUSER)", unix.EPERM, has(1, unix.CLONE_NEWUSER)),
		// A step may add filters, since those can only refuse more. A listener
		// is the exception: it outranks a tracer and can then let the call run.
		evade(unix.SYS_SECCOMP, "seccomp(NEW_LISTENER)", unix.EPERM,
			is(1, unix.SECCOMP_SET_MODE_FILTER), has(2, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)),
		// Programs that protect keys exit if this fails, so it succeeds with no
		// effect.
		evade(unix.SYS_PRCTL, "prctl(PR_SET_DUMPABLE)", 0, is(1, unix.PR_SET_DUMPABLE), is(2, 0)),
		evade(unix.SYS_OPEN_BY_HANDLE_AT, "open_by_handle_at", unix.EPERM),
		// It could stall a probe's read of an argument, or change the argument.
		evade(unix.SYS_USERFAULTFD, "userfaultfd", unix.EPERM),
	}
}

// privileged lists the attempts at privilege. The kernel is left to answer the
// first group, which is how sudo works where a sandbox offers it.
func privileged() []Call {
	return []Call{
		attempt(unix.SYS_SETUID, "setuid", is(1, 0)),
		attempt(unix.SYS_SETREUID, "setuid", is(1, 0)),
		attempt(unix.SYS_SETREUID, "setuid", is(2, 0)),
		attempt(unix.SYS_SETRESUID, "setuid", is(1, 0)),
		attempt(unix.SYS_SETRESUID, "setuid", is(2, 0)),
		attempt(unix.SYS_SETRESUID, "setuid", is(3, 0)),
		attempt(unix.SYS_CHROOT, "chroot"),

		forbid(unix.SYS_SOCKET, rawSocket, is(1, unix.AF_PACKET)),
		forbid(unix.SYS_SOCKET, rawSocket, is(1, unix.AF_INET), socketType(unix.SOCK_PACKET)),
		forbid(unix.SYS_SOCKET, rawSocket, is(1, unix.AF_INET), socketType(unix.SOCK_RAW)),
		forbid(unix.SYS_SOCKET, rawSocket, is(1, unix.AF_INET6), socketType(unix.SOCK_RAW)),
		forbid(unix.SYS_SOCKET, "socket(AF_VSOCK)", is(1, unix.AF_VSOCK)), // no network namespace holds it
		forbid(unix.SYS_IOCTL, "ioctl(TIOCSTI)", is(2, unix.TIOCSTI)),
		forbid(unix.SYS_IOCTL, "ioctl(TIOCLINUX)", is(2, unix.TIOCLINUX)),
		forbid(unix.SYS_KEYCTL, "keyctl"),
		forbid(unix.SYS_ADD_KEY, "add_key"),
		forbid(unix.SYS_REQUEST_KEY, "request_key"),
		forbid(unix.SYS_PTRACE, "ptrace"),
		forbid(unix.SYS_PROCESS_VM_READV, "process_vm_readv"),
		forbid(unix.SYS_PROCESS_VM_WRITEV, "process_vm_writev"),
		forbid(unix.SYS_PIDFD_GETFD, "pidfd_getfd"),
		forbid(unix.SYS_BPF, "bpf"),
		forbid(unix.SYS_PERF_EVENT_OPEN, "perf_event_open"),
		forbid(unix.SYS_FANOTIFY_INIT, "fanotify_init"),
		forbid(unix.SYS_SETNS, "setns"),
		forbid(unix.SYS_MOUNT, "mount"),
		forbid(unix.SYS_UMOUNT2, "umount2"),
		forbid(unix.SYS_PIVOT_ROOT, "pivot_root"),
		forbid(unix.SYS_FSOPEN, "fsopen"),
		forbid(unix.SYS_FSPICK, "fspick"),
		forbid(unix.SYS_FSCONFIG, "fsconfig"),
		forbid(unix.SYS_FSMOUNT, "fsmount"),
		forbid(unix.SYS_MOVE_MOUNT, "move_mount"),
		forbid(unix.SYS_MOUNT_SETATTR, "mount_setattr"),
		forbid(unix.SYS_OPEN_TREE, "open_tree"),
		forbid(unix.SYS_OPEN_TREE_ATTR, "open_tree_attr"),
		forbid(unix.SYS_SWAPON, "swapon"),
		forbid(unix.SYS_SWAPOFF, "swapoff"),
		forbid(unix.SYS_INIT_MODULE, "init_module"),
		forbid(unix.SYS_FINIT_MODULE, "finit_module"),
		forbid(unix.SYS_DELETE_MODULE, "delete_module"),
		forbid(unix.SYS_KEXEC_LOAD, "kexec_load"),
		forbid(unix.SYS_KEXEC_FILE_LOAD, "kexec_file_load"),
		forbid(unix.SYS_REBOOT, "reboot"),
	}
}

// signalsToInit lists the calls that signal PID 1, which is the guest or the
// step init. It would survive them anyway, but refusing them records them as
// evidence. Signal 0 only tests that a process exists, and is allowed.
func signalsToInit() []Call {
	const name = "kill(init)"
	return []Call{
		evade(unix.SYS_KILL, name, unix.EPERM, is(1, 1), isNot(2, 0)),
		evade(unix.SYS_TKILL, name, unix.EPERM, is(1, 1), isNot(2, 0)),
		evade(unix.SYS_TGKILL, name, unix.EPERM, is(1, 1), isNot(3, 0)),
		evade(unix.SYS_RT_SIGQUEUEINFO, name, unix.EPERM, is(1, 1), isNot(2, 0)),
		evade(unix.SYS_RT_TGSIGQUEUEINFO, name, unix.EPERM, is(1, 1), isNot(3, 0)),
	}
}

// rawSocket is the Event.Call of an attempt to make a raw or packet socket.
const rawSocket = "socket(SOCK_RAW)"

// socketTypeMask separates a socket's type from the flags passed with it.
const socketTypeMask = 0xf

func socketType(t uint32) Test { return Test{Arg: 2, Mask: socketTypeMask, Value: t} }

func evade(nr uint32, name string, errno unix.Errno, tests ...Test) Call {
	return Call{Nr: nr, When: tests, Op: probes.Evade, Name: name, Refused: true, Errno: errno}
}

func attempt(nr uint32, name string, tests ...Test) Call {
	return Call{Nr: nr, When: tests, Op: probes.Privilege, Name: name}
}

func forbid(nr uint32, name string, tests ...Test) Call {
	return Call{Nr: nr, When: tests, Op: probes.Privilege, Name: name, Refused: true, Errno: unix.EPERM}
}
