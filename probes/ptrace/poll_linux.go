package ptrace

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// spinDuration is about how long a tracee takes to wake and make one call.
	spinDuration = 60 * time.Microsecond
	maxBackoff   = 255
	yieldEvery   = 128
)

// A poller waits for ptrace stops. They come in bursts, and waking a thread on
// an idle processor costs more than serving a stop, so it spins briefly before
// it blocks. On a busy machine spinning only delays the tracee, so each miss
// doubles the number of stops for which it blocks at once.
type poller struct{ backoff, skipsLeft, stops int }

func (p *poller) next() (int, syscall.WaitStatus, error) {
	// A goroutine that never yields is preempted, after which the runtime's
	// monitor wakes every few microseconds for a while.
	if p.stops++; p.stops%yieldEvery == 0 {
		runtime.Gosched()
	}
	if p.skipsLeft > 0 {
		p.skipsLeft--
		return wait(-1, 0)
	}
	var status syscall.WaitStatus
	for began := time.Now(); time.Since(began) < spinDuration; {
		tid, _, errno := unix.RawSyscall6(unix.SYS_WAIT4, ^uintptr(0), uintptr(unsafe.Pointer(&status)), unix.WNOHANG|ownTracees, 0, 0, 0)
		if errno != 0 {
			break
		}
		if tid != 0 {
			p.backoff = max(p.backoff-1, 0)
			return int(tid), status, nil
		}
	}
	p.skipsLeft, p.backoff = p.backoff, min(2*p.backoff+1, maxBackoff)
	return wait(-1, 0)
}
