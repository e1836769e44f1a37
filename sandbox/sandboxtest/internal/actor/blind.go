//go:build linux

package main

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ways are the calls that would blind a probe, each with valid arguments.
var ways = map[string]func() error{
	"io_uring": func() error {
		var params [120]byte
		return failure(unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0))
	},
	"x32":  func() error { return failure(unix.Syscall(0x4000_0000|unix.SYS_GETPID, 0, 0, 0)) },
	"i386": i386,
	"listener": func() error {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return err
		}
		allow := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}}
		return failure(unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
			unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&allow))))
	},
	"unshare":  func() error { return unix.Unshare(unix.CLONE_NEWUSER) },
	"userns":   func() error { _, err := fork(unix.CLONE_NEWUSER, 0); return err },
	"untraced": func() error { _, err := fork(unix.CLONE_UNTRACED, 0); return err },
	"clone3": func() error {
		args := [8]uint64{0: unix.CLONE_UNTRACED, 4: uint64(unix.SIGCHLD)}
		pid, _, errno := unix.RawSyscall(unix.SYS_CLONE3, uintptr(unsafe.Pointer(&args)), unsafe.Sizeof(args), 0)
		if pid == 0 {
			unix.RawSyscallNoError(unix.SYS_EXIT, 0, 0, 0)
		}
		return failure(0, 0, errno)
	},
	"dumpable": func() error {
		if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
			return err
		}
		if dumpable, _ := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0); dumpable == 1 {
			return errors.New("no effect")
		}
		return nil
	},
}

// blind tries one way, and then opens a path that the probe must still see.
func blind(way string) error {
	runtime.LockOSThread()
	err := ways[way]()
	_, _ = os.ReadFile("/after-" + way)
	return err
}

func failure(_, _ uintptr, errno unix.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

// cloneSleeper must not grow its stack: the child cannot enter the runtime.
//
//go:nosplit
func cloneSleeper(flags uintptr, sleep *unix.Timespec) (int, error) {
	pid, _, errno := syscall.RawSyscall(unix.SYS_CLONE, flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	if pid == 0 {
		_, _, _ = syscall.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(sleep)), 0, 0)
		_, _, _ = syscall.RawSyscall(unix.SYS_EXIT, 0, 0, 0)
	}
	return int(pid), nil
}
