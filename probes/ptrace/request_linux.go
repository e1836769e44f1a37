package ptrace

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

// request makes a ptrace request that takes no pointer. None of them blocks, so
// the Go scheduler need not hear of it.
func request(req, tid int, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(req), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func requestAt(req, tid int, addr uintptr, data unsafe.Pointer) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(req), uintptr(tid), addr, uintptr(data), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// syscallInfo is struct ptrace_syscall_info.
type syscallInfo struct {
	_     uint32
	arch  uint32
	_     [2]uint64
	value int64 // the call's number on entry, and its result on exit
	args  syscalls.Args
}

func (info *syscallInfo) read(tid int) error {
	return requestAt(unix.PTRACE_GET_SYSCALL_INFO, tid, unsafe.Sizeof(*info), unsafe.Pointer(info))
}
