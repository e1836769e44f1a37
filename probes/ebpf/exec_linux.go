//go:build amd64 || arm64

package ebpf

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
	"github.com/skilltest/skilltest/probes"
)

// executed reports a successful exec. The arguments copied at syscall entry are
// those that the process passed, but lack any that were not paged in; the
// kernel's copy fills the gaps.
func (d *decoder) executed(r *record) {
	call := d.lookup(r)
	if call == nil || call.Op != probes.Exec {
		d.unreadable++ // its entry was dropped
		return
	}
	kernel := r.execInfo()
	events, err := call.Decode(nil, r.args(), &r.snapshot)
	if len(events) == 0 {
		events, err = call.Decode(nil, r.args(), snapshotWithName{&r.snapshot, r.args().Get(call.Path.Name), kernel.name(call, r.args())})
	}
	if len(events) == 0 {
		d.unreadable++
		return
	}
	e := events[0]
	if err != nil {
		syscalls.SetArgs(&e, kernel.argv(e.Args))
		e.Cut = e.Cut || !kernel.complete
	}
	program := bpfDescriptorDESCRIPTOR_PROGRAM
	if e.Real, err = r.File(int(program)); err != nil {
		d.unreadable++
	}
	d.report(r, e)
}

// snapshotWithName is a snapshot with one more string in it.
type snapshotWithName struct {
	*snapshot
	addr uint64
	name string
}

func (n snapshotWithName) String(addr uint64, limit int) (string, error) {
	if addr == n.addr {
		return n.name, nil
	}
	return n.snapshot.String(addr, limit)
}

// An execInfo is the file name and arguments of an exec, as the kernel recorded
// them.
type execInfo struct {
	filename string
	script   bool
	stack    string // the arguments, each ending in NUL
	complete bool   // the stack was not cut at the bound
}

func (s *snapshot) execInfo() execInfo {
	var k execInfo
	var stack []byte
	for item, data := range s.all() {
		switch item.Kind {
		case bpfItemKindITEM_FILENAME:
			k.filename, k.script = string(data), item.Key != 0
		case bpfItemKindITEM_ARGUMENTS:
			stack = append(stack, data...)
		}
	}
	k.stack, k.complete = string(stack), len(stack) > 0 && len(stack) <= syscalls.MaxArgBytes+syscalls.MaxArgs
	return k
}

// name returns the path argument of an execveat, without the /dev/fd/N/ prefix
// that the kernel adds.
func (k execInfo) name(call *syscalls.Call, args *syscalls.Args) string {
	if call.Path.Dir != 0 {
		if rest, ok := strings.CutPrefix(k.filename+"/", "/dev/fd/"+strconv.Itoa(args.Int(call.Path.Dir))+"/"); ok {
			return strings.TrimSuffix(rest, "/")
		}
	}
	return k.filename
}

// argv gives the arguments that were asked for, of which the first few are known.
// For a script the kernel has replaced the first with the interpreter's command
// line, which ends in the script's name.
func (k execInfo) argv(known []string) []string {
	argv := strings.Split(strings.TrimSuffix(k.stack, "\x00"), "\x00")
	if k.script {
		argv = argv[slices.Index(argv[1:], k.filename)+1:]
	}
	copy(argv[:1], known)
	return argv
}
