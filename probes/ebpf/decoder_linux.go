//go:build amd64 || arm64

package ebpf

import (
	"bytes"
	"errors"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
	"github.com/skilltest/skilltest/probes"
)

// maxUnfinished limits the threads whose partial records are buffered. It is
// reached only if records were dropped.
const maxUnfinished = 4096

// A decoder turns the ring buffer's records into events.
type decoder struct {
	emit  func(probes.Event)
	calls map[uint32][]syscalls.Call
	files *linkCache
	bound syscalls.Bound

	unfinished map[uint32]*record // by thread
	alive      map[uint32]bool    // by PID
	lastOpen   record             // of no thread unless it was the last event
	unreadable int

	current record
	events  []probes.Event
}

type record struct {
	bpfHead
	snapshot
}

func (r *record) args() *syscalls.Args { return (*syscalls.Args)(&r.Args) }

func newDecoder(files *linkCache, emit func(probes.Event)) *decoder {
	d := &decoder{
		emit:       emit,
		calls:      map[uint32][]syscalls.Call{},
		files:      files,
		bound:      syscalls.Bound{},
		unfinished: map[uint32]*record{},
		alive:      map[uint32]bool{},
	}
	for _, c := range syscalls.Table(false) {
		d.calls[c.Nr] = append(d.calls[c.Nr], c)
	}
	return d
}

// takeUnreadable returns the number of events that could not be decoded since
// the last call, and resets it.
func (d *decoder) takeUnreadable() (unreadable int) {
	unreadable = d.unreadable + d.files.uncertain
	d.unreadable, d.files.uncertain, d.lastOpen.Thread = 0, 0, 0
	return unreadable
}

func (d *decoder) decode(raw []byte) {
	r := &d.current
	r.bpfHead, r.items = decodeStruct[bpfHead](raw)
	if !r.valid() {
		d.unreadable++
		return
	}
	switch r.Kind {
	case bpfRecordKindRECORD_PART:
		d.bufferPart(r)
	case bpfRecordKindRECORD_FORKED:
		d.alive[r.Pid] = true
		d.report(r, probes.Event{Op: probes.Fork})
	case bpfRecordKindRECORD_EXITED:
		if d.alive[r.Pid] {
			delete(d.alive, r.Pid)
			d.report(r, probes.Event{Op: probes.Exit})
		}
	case bpfRecordKindRECORD_FOREIGN:
		call := syscalls.Foreign()
		d.report(r, probes.Event{Op: call.Op, Call: call.Name, Errno: int(call.Errno)})
	case bpfRecordKindRECORD_EXECUTED:
		d.assemble(r)
		d.executed(r)
	case bpfRecordKindRECORD_RETURNED, bpfRecordKindRECORD_SKIPPED:
		d.assemble(r)
		d.returned(r)
	}
}

func (d *decoder) bufferPart(part *record) {
	held := d.unfinished[part.Thread]
	if held == nil {
		if len(d.unfinished) == maxUnfinished {
			clear(d.unfinished)
		}
		held = &record{bpfHead: part.bpfHead}
		d.unfinished[part.Thread] = held
	}
	held.items = append(held.items, part.items...)
}

// assemble adds a thread's earlier parts to its record. The first of them has
// the registers, which an exec will have reset since.
func (d *decoder) assemble(r *record) {
	if held := d.unfinished[r.Thread]; held != nil {
		delete(d.unfinished, r.Thread)
		r.items = append(held.items, r.items...)
		if r.Kind == bpfRecordKindRECORD_EXECUTED {
			r.Nr, r.Args = held.Nr, held.Args
		}
	}
}

func (d *decoder) lookup(r *record) *syscalls.Call {
	rows := d.calls[r.Nr]
	for i := range rows {
		if rows[i].Matches(r.args()) {
			return &rows[i]
		}
	}
	return nil
}

func (d *decoder) returned(r *record) {
	call, errno := d.lookup(r), syscalls.Errno(r.Result)
	skipped := r.Kind == bpfRecordKindRECORD_SKIPPED
	switch {
	case call == nil:
		return
	case skipped && !call.Refused:
		return // a filter of the step's own answered, and can make up any result
	case call.Op == probes.Open && r.repeats(&d.lastOpen, call):
		return
	case skipped && errno == 0:
		errno = unix.EPERM
	}
	var err error
	d.events, err = call.Decode(d.events[:0], r.args(), &r.snapshot)
	switch {
	case err == nil:
	case errno == unix.EBADF && errors.Is(err, unix.EBADF): // it did nothing, so nothing is lost
	case errors.Is(err, syscalls.ErrArgv): // a failed exec need not have paged them in
	default:
		d.unreadable++
	}
	for i := range d.events {
		e := &d.events[i]
		e.Errno = int(errno)
		d.complete(e, call, r)
		d.report(r, *e)
	}
	if call.Op == probes.Open && err == nil {
		d.lastOpen.bpfHead, d.lastOpen.items = r.bpfHead, append(d.lastOpen.items[:0], r.items...)
	}
}

// complete adds what depends on the outcome of a call.
func (d *decoder) complete(e *probes.Event, call *syscalls.Call, r *record) {
	switch {
	case e.Op == probes.Bind, e.Op == probes.Listen:
		socket, _ := r.File(r.args().Int(1))
		d.bound.Note(e, socket)
	case e.Errno != 0:
	case e.Op == probes.Open:
		var err error
		if e.Real, err = r.File(int(r.Result)); err != nil {
			d.unreadable++
		}
	case call.Path.Name == 0: // a descriptor's own file, or none
		e.Real = e.Path
	default:
		call.Resolve(e, r.args(), d.files.readlinkFor(r))
		d.files.apply(e, r.args().Get(call.MoveFlags)&unix.RENAME_EXCHANGE != 0)
	}
}

func (d *decoder) report(r *record, e probes.Event) {
	e.PID = int(r.Pid)
	if e.Op == probes.Fork || e.Op == probes.Exec {
		e.PPID = int(r.Ppid)
	}
	if r.Inner != r.Pid {
		e.InnerPID = int(r.Inner)
	}
	d.lastOpen.Thread = 0
	d.emit(e)
}

// repeats reports whether two opens are the same but for where the path lay in
// memory. It spares a tight loop the cost of being decoded.
func (r *record) repeats(last *record, call *syscalls.Call) bool {
	for _, arg := range [...]syscalls.Arg{call.Path.Dir, call.OpenFlags, call.OpenHow, call.Mode} {
		if r.args().Get(arg) != last.args().Get(arg) {
			return false
		}
	}
	const address = 8 // with which the first item, the path, starts
	return r.Thread == last.Thread && r.Nr == last.Nr && r.Result == last.Result &&
		len(r.items) > address && len(last.items) > address && bytes.Equal(r.items[address:], last.items[address:])
}
