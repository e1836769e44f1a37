package ptrace

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// skip makes a thread in a seccomp stop return -errno without making its call.
func skip(tid int, errno unix.Errno) error {
	// PTRACE_GETREGS gives the tracer's layout even for a 32-bit tracee.
	var regs unix.PtraceRegs
	if err := requestAt(unix.PTRACE_GETREGS, tid, 0, unsafe.Pointer(&regs)); err != nil {
		return err
	}
	regs.Orig_rax, regs.Rax = ^uint64(0), -uint64(errno)
	return requestAt(unix.PTRACE_SETREGS, tid, 0, unsafe.Pointer(&regs))
}
