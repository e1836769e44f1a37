package ptrace

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// ntArmSystemCall is the register set that holds the number of the call.
const ntArmSystemCall = 0x404

// skip makes a thread in a seccomp stop return -errno without making its call.
func skip(tid int, errno unix.Errno) error {
	none := int32(-1)
	if err := setRegisters(tid, ntArmSystemCall, unsafe.Pointer(&none), unsafe.Sizeof(none)); err != nil {
		return err
	}
	x0 := -uint64(errno) // a short set leaves the other registers as they are
	return setRegisters(tid, unix.NT_PRSTATUS, unsafe.Pointer(&x0), unsafe.Sizeof(x0))
}

func setRegisters(tid int, set uintptr, data unsafe.Pointer, size uintptr) error {
	iov := unix.Iovec{Base: (*byte)(data), Len: uint64(size)}
	return requestAt(unix.PTRACE_SETREGSET, tid, set, unsafe.Pointer(&iov))
}
