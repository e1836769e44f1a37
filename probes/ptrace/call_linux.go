package ptrace

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
	"github.com/skilltest/skilltest/probes"
)

// A pending call has been entered, and is reported when its result is known.
type pending struct {
	events []probes.Event
	socket string // of a bind or a listen
}

// enter handles a seccomp stop.
func (t *tracer) enter(th *thread) {
	var info syscallInfo
	if err := info.read(th.tid); err != nil {
		t.abort(th) // an unknown call must not run
		return
	}
	call := t.lookup(&info)
	if call == nil {
		// A filter of the step's own asked for a tracer, and it has none.
		t.refuse(th, unix.ENOSYS)
		return
	}
	if call.Op != "" {
		t.decode(th, call, &info.args)
	}
	target := info.args.Int(call.Target)
	switch {
	case !call.Refused, call.Target != 0 && t.owns(target):
	case call.Target != 0 && errors.Is(unix.Kill(target, 0), unix.ESRCH):
		t.refuse(th, unix.ESRCH) // as a script expects of a child that has gone
	case call.Errno == 0:
		t.refuse(th, 0)
		t.finish(th, unix.EPERM)
	default:
		t.refuse(th, call.Errno)
		t.finish(th, call.Errno)
	}
}

func (t *tracer) lookup(info *syscallInfo) *syscalls.Call {
	nr := uint32(info.value)
	if syscalls.IsForeign(info.arch, nr) {
		return new(syscalls.Foreign())
	}
	rows := t.calls[nr]
	for i := range rows {
		if rows[i].Matches(&info.args) {
			return &rows[i]
		}
	}
	return nil
}

func (t *tracer) decode(th *thread, call *syscalls.Call, args *syscalls.Args) {
	events, err := call.Decode(th.pending.events[:0], args, th)
	// A call on a descriptor that is not open does nothing, so loses nothing.
	if err != nil && !errors.Is(err, unix.ENOENT) {
		t.countLost(th)
	}
	th.pending.events = events
	if len(events) == 0 {
		return
	}
	// Names are resolved now, since the call may be about to remove them.
	call.Resolve(&events[0], args, th.target)
	if call.Op == probes.Bind || call.Op == probes.Listen {
		th.pending.socket, _ = th.File(args.Int(1))
	}
}

// leave handles the stop at the exit of a pending call.
func (t *tracer) leave(th *thread) {
	var info syscallInfo
	if err := info.read(th.tid); err != nil || !th.inCall() {
		return
	}
	errno := syscalls.Errno(info.value)
	if e := &th.pending.events[0]; errno == 0 && e.Op == probes.Open {
		var err error
		if e.Real, err = th.File(int(info.value)); err != nil {
			t.countLost(th)
		}
	}
	t.finish(th, errno)
}

// finish reports the pending call, if there is one.
func (t *tracer) finish(th *thread, errno unix.Errno) {
	for _, e := range th.pending.events {
		e.PID, e.Errno = th.pid, int(errno)
		if errno != 0 {
			e.Real, e.RealTo = "", ""
		}
		switch e.Op {
		case probes.Exec:
			e.PPID = th.ppid
		case probes.Bind, probes.Listen:
			t.bound.Note(&e, th.pending.socket)
		}
		t.emit(e)
	}
	th.pending = pending{events: th.pending.events[:0]}
}

func (t *tracer) refuse(th *thread, errno unix.Errno) {
	if err := skip(th.tid, errno); err != nil {
		t.abort(th)
	}
}

// abort kills a process that the probe cannot control.
func (t *tracer) abort(th *thread) {
	t.countLost(th)
	_ = unix.Kill(th.pid, unix.SIGKILL)
}

// countLost counts a lost event, unless the read failed because the thread was
// killed while stopped. Such a thread can neither make its call nor use the
// result.
func (t *tracer) countLost(th *thread) {
	if _, err := unix.PtraceGetEventMsg(th.tid); !errors.Is(err, unix.ESRCH) {
		t.trace.lost.Add(1)
	}
}
