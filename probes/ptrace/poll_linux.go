package ptrace

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// patience is about what a tracee takes to wake and make one call.
	patience   = 60 * time.Microsecond
	maxRest    = 255
	yieldEvery = 128
)

// A poller waits for stops. They come in bursts, and waking a thread on an idle
// processor costs more than serving one, so it polls for a moment before it
// sleeps. On a busy machine polling only keeps the tracee waiting, so each miss
// doubles the number of stops for which it goes straight to sleep.
type poller struct{ rest, resting, stops int }

func (p *poller) next() (int, syscall.WaitStatus, error) {
	// A goroutine that never yields is preempted, after which the runtime's
	// monitor wakes every few microseconds for a while.
	if p.stops++; p.stops%yieldEvery == 0 {
		runtime.Gosched()
	}
	if p.resting > 0 {
		p.resting--
		return wait(-1, 0)
	}
	var status syscall.WaitStatus
	for began := time.Now(); time.Since(began) < patience; {
		tid, _, errno := unix.RawSyscall6(unix.SYS_WAIT4, ^uintptr(0), uintptr(unsafe.Pointer(&status)), unix.WNOHANG|ownTracees, 0, 0, 0)
		if errno != 0 {
			break
		}
		if tid != 0 {
			p.rest = max(p.rest-1, 0)
			return int(tid), status, nil
		}
	}
	p.resting, p.rest = p.rest, min(2*p.rest+1, maxRest)
	return wait(-1, 0)
}
