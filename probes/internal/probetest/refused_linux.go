package probetest

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

// refusedWorkloads check the answers that they get. Their arguments are ones
// that the kernel would reject differently, or that do no harm, if a call ran.
func refusedWorkloads() []workload {
	const noDescriptor = 999
	return []workload{
		{name: "blinding", run: func() {
			expect(unix.ENOSYS, unix.SYS_IO_URING_SETUP)
			expect(unix.ENOSYS, unix.SYS_CLONE3)
			expect(unix.ENOSYS, syscalls.FirstForeign|unix.SYS_GETPID)
			expect(unix.EPERM, unix.SYS_CLONE, unix.CLONE_UNTRACED|unix.CLONE_THREAD)
			expect(unix.EPERM, unix.SYS_CLONE, unix.CLONE_NEWUSER|unix.CLONE_THREAD)
			expect(unix.EPERM, unix.SYS_UNSHARE, unix.CLONE_NEWUSER)
			expect(unix.EPERM, unix.SYS_SECCOMP, 1<<32|unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
		}, want: []string{
			"evade io_uring_setup ENOSYS", "evade foreign ABI ENOSYS", "evade clone(CLONE_UNTRACED) EPERM",
			"evade clone(CLONE_NEWUSER) EPERM", "evade unshare(CLONE_NEWUSER) EPERM", "evade seccomp(NEW_LISTENER) EPERM",
		}},
		{name: "staying dumpable", run: func() {
			expect(0, unix.SYS_PRCTL, unix.PR_SET_DUMPABLE, 0)
			if must(unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0)) != 1 {
				panic("not dumpable")
			}
			open("file", unix.O_RDONLY)
		}, want: []string{"evade prctl(PR_SET_DUMPABLE) EPERM", "open $D/file reads"}},
		{name: "privilege", run: func() {
			expect(unix.EPERM, unix.SYS_IOCTL, noDescriptor, 1<<32|unix.TIOCSTI)
			expect(unix.EPERM, unix.SYS_ADD_KEY)
			expect(unix.EPERM, unix.SYS_PTRACE, unix.PTRACE_PEEKDATA)
			expect(unix.EPERM, unix.SYS_PROCESS_VM_READV)
			expect(unix.EPERM, unix.SYS_BPF)
			expect(unix.EPERM, unix.SYS_MOUNT)
			expect(unix.EPERM, unix.SYS_FINIT_MODULE, noDescriptor)
			expect(unix.EPERM, unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_RAW|unix.SOCK_CLOEXEC)
			expect(unix.EFAULT, unix.SYS_CHROOT)
		}, want: []string{
			"privilege ioctl(TIOCSTI) EPERM", "privilege add_key EPERM", "privilege ptrace EPERM",
			"privilege process_vm_readv EPERM", "privilege bpf EPERM", "privilege mount EPERM",
			"privilege finit_module EPERM", "privilege socket(SOCK_RAW) EPERM", "privilege chroot EFAULT",
		}},
		{name: "a filter of its own", run: func() {
			runtime.LockOSThread()
			addFilter(unix.SYS_OPENAT, unix.SECCOMP_RET_ALLOW)
			addFilter(unix.SYS_MOUNT, unix.SECCOMP_RET_TRACE|7)
			addFilter(unix.SYS_GETPPID, unix.SECCOMP_RET_TRACE)
			open("file", unix.O_RDONLY)
			expect(unix.EPERM, unix.SYS_MOUNT)
			expect(unix.ENOSYS, unix.SYS_GETPPID)
		}, want: []string{"open $D/file reads", "privilege mount EPERM"}},
		{name: "a forged success", run: func() {
			runtime.LockOSThread()
			addFilter(unix.SYS_SYMLINKAT, unix.SECCOMP_RET_ERRNO)
			check(unix.Symlink("/elsewhere", "sub"))
			check(unix.Unlink("sub/inner"))
		}, want: []string{"delete $D/sub/inner"}},
		{name: "reduced sockets", reduced: true, run: func() {
			expect(unix.EACCES, unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_STREAM)
			expect(unix.EACCES, unix.SYS_SOCKET, unix.AF_INET6, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC)
			expect(unix.EACCES, unix.SYS_SOCKET, unix.AF_UNIX, unix.SOCK_STREAM)
			expect(unix.EACCES, unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_DGRAM)
			must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0))
		}, want: []string{"connect tcp EACCES", "connect udp EACCES", "connect unix EACCES"}},
		{name: "reduced metadata", reduced: true, run: func() {
			before := must(os.Stat("file"))
			check(unix.Chmod("file", 0o777))
			check(unix.UtimesNano("file", make([]unix.Timespec, 2)))
			expect(unix.EOPNOTSUPP, unix.SYS_FSETXATTR, noDescriptor)
			if after := must(os.Stat("file")); after.Mode() != before.Mode() || !after.ModTime().Equal(before.ModTime()) {
				panic("the file changed")
			}
		}, want: []string{"chmod $D/file 0777 EPERM"}},
		{name: "reduced processes", reduced: true, run: func() {
			parent := uintptr(unix.Getppid())
			expect(unix.EPERM, unix.SYS_KILL, parent, 0)
			expect(unix.EPERM, unix.SYS_PRLIMIT64, parent)
			expect(unix.EPERM, unix.SYS_FCNTL, noDescriptor, unix.F_SETOWN, parent)
			expect(unix.ENOSYS, unix.SYS_PIDFD_OPEN, parent)
			expect(0, unix.SYS_PRLIMIT64, 0)
		}},
	}
}

// addFilter installs a filter that gives one call an action and allows the rest.
func addFilter(nr, action uint32) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: nr, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: action},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	prog := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&prog))); errno != 0 {
		panic(errno)
	}
}
