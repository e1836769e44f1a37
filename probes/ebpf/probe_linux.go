//go:build amd64 || arm64

package ebpf

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/btf"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/ringbuf"
	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
	"github.com/skilltest/skilltest/probes"
)

// A Probe is a set of programs in the kernel, which report nothing until Watch.
// Its methods may be called from any goroutine but the one that runs emit.
type Probe struct {
	objects bpfObjects
	ring    *ringbuf.Reader

	mu         sync.Mutex
	closers    []io.Closer // closed in reverse order
	reader     *reader     // nil unless it is watching
	generation uint32      // counts the watches that have ended; older marks are ignored
	missed     uint64      // by the kernel side, as of the last Flush
}

// Load puts the probe into the kernel. It needs Linux 5.17 with BTF, and root or
// CAP_BPF with CAP_PERFMON.
func Load() (*Probe, error) {
	if err := checkPossible(); err != nil {
		return nil, err
	}
	p := &Probe{}
	err := p.load()
	if err == nil {
		return p, nil
	}
	_ = p.Close()
	// The verifier's refusals are EACCES.
	if errors.Is(err, unix.EPERM) {
		return nil, errors.New("eBPF is not permitted here, as in a container or on a locked-down kernel")
	}
	return nil, fmt.Errorf("this kernel cannot run the eBPF probe, which needs Linux 5.17 or later: %w", err)
}

// checkPossible detects the common reasons why eBPF is unavailable, before
// anything is parsed.
func checkPossible() error {
	var sets [2]unix.CapUserData
	if err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]); err != nil {
		return fmt.Errorf("reading capabilities: %w", err)
	}
	has := func(c int) bool { return sets[c/32].Effective&(1<<(c%32)) != 0 }
	if permitted := has(unix.CAP_SYS_ADMIN) || has(unix.CAP_BPF) && has(unix.CAP_PERFMON); !permitted {
		return errors.New("eBPF needs root, or CAP_BPF and CAP_PERFMON")
	}
	if _, err := os.Stat("/sys/kernel/btf/vmlinux"); err != nil {
		return errors.New("eBPF needs a kernel with BTF, and /sys/kernel/btf/vmlinux is missing")
	}
	return nil
}

// kernelTypes are indexed once for all the probes of a process.
var kernelTypes = btf.NewCache()

// Prepare starts to index the kernel's types, which is the longest part of [Load]. It puts
// nothing into the kernel.
func Prepare() {
	if checkPossible() == nil {
		go kernelTypes.Kernel() //nolint:errcheck // Load asks again
	}
}

func (p *Probe) load() error {
	Prepare()
	spec, err := loadBpf()
	if err != nil {
		return err
	}
	spec.Maps[bpfMapCalls].Contents = compile(syscalls.Table(false))
	if err := errors.Join(
		spec.Variables[bpfVarFirstForeign].Set(uint32(syscalls.FirstForeign)),
		spec.Variables[bpfVarMaxArgs].Set(uint32(syscalls.MaxArgs)),
		spec.Variables[bpfVarMaxArgBytes].Set(uint32(syscalls.MaxArgBytes)),
	); err != nil {
		return err
	}
	// Unless it is given the kernel's own types, the loader indexes every module's too.
	options := ebpf.CollectionOptions{Cache: kernelTypes}
	if options.Programs.KernelTypes, err = kernelTypes.Kernel(); err != nil {
		return err
	}
	if err := spec.LoadAndAssign(&p.objects, &options); err != nil {
		return err
	}
	p.closers = append(p.closers, &p.objects)
	if p.ring, err = ringbuf.NewReader(p.objects.Ring); err != nil {
		return err
	}
	p.closers = append(p.closers, p.ring)
	for _, program := range p.programs() {
		attached, err := link.AttachTracing(link.TracingOptions{Program: program})
		if err != nil {
			return err
		}
		p.closers = append(p.closers, attached)
	}
	return nil
}

func (p *Probe) programs() []*ebpf.Program {
	o := &p.objects
	return []*ebpf.Program{o.OnEnter, o.OnExit, o.OnExec, o.OnFork, o.OnEnd}
}

// Watch reports every process that the guest forks from now on, and all their
// descendants, but never the guest itself. It may be called again
// after Reset.
//
// emit is called from one goroutine, in order. While it blocks, events gather in
// the ring; those that do not fit are lost, and counted.
func (p *Probe) Watch(scope probes.Scope, emit func(probes.Event)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reader != nil || p.closers == nil {
		return errors.New("the eBPF probe is in use or closed")
	}
	files, err := openLinkCache(scope.GuestPID)
	if err != nil {
		return fmt.Errorf("finding the guest: %w", err)
	}
	if err := p.mark(scope.GuestPID); err != nil {
		return errors.Join(fmt.Errorf("marking the guest: %w", err), files.Close())
	}
	p.reader = startReader(p.ring, newDecoder(files, emit))
	return nil
}

// mark identifies the guest to the kernel side by a pidfd, which is valid in
// every PID namespace.
func (p *Probe) mark(guest int) error {
	pidfd, err := unix.PidfdOpen(guest, 0)
	if err != nil {
		return err
	}
	defer unix.Close(pidfd)
	return p.objects.Marks.Put(int32(pidfd), bpfMark{Turn: p.generation})
}

// KnowLink tells a watching probe of a symbolic link that was put in the sandbox
// from outside. Events are decoded a moment late, when a step may have removed it.
func (p *Probe) KnowLink(path, target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reader != nil {
		p.reader.links <- symlink{path, target}
	}
}

// Flush returns when every event so far has been emitted. lost counts those that
// were dropped or unreadable since the last Flush.
func (p *Probe) Flush() (lost int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.flush()
}

func (p *Probe) flush() (lost int, err error) {
	if p.reader == nil {
		return 0, errors.New("the eBPF probe is not watching")
	}
	unreadable, err := p.reader.flush()
	if err != nil {
		return unreadable, fmt.Errorf("reading the eBPF probe's events: %w", err)
	}
	missed, err := p.countMissed()
	if err != nil {
		return unreadable, fmt.Errorf("counting the eBPF probe's losses: %w", err)
	}
	lost, p.missed = unreadable+int(missed-p.missed), missed
	return lost, nil
}

// countMissed adds to the programs' own count the times that the kernel did not
// run one because it was already running on that processor.
func (p *Probe) countMissed() (missed uint64, err error) {
	if err := p.objects.Dropped.Get(&missed); err != nil {
		return 0, err
	}
	for _, program := range p.programs() {
		stats, err := program.Stats()
		if err != nil {
			return 0, err
		}
		missed += stats.RecursionMisses
	}
	return missed, nil
}

// Reset ends a watch, once its last events have been emitted, so that the probe
// can serve another sandbox. That is far quicker than Close and Load: with other
// probes attached, the kernel waits for a grace period to detach each program.
func (p *Probe) Reset() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reader == nil {
		return nil
	}
	p.generation++
	err := p.objects.Turn.Set(p.generation)
	_, flushErr := p.flush()
	return errors.Join(err, flushErr, p.stopWatching())
}

func (p *Probe) stopWatching() error {
	r := p.reader
	if r == nil {
		return nil
	}
	p.reader = nil
	r.stop()
	return r.decoder.files.Close()
}

// Close takes the probe out of the kernel, and discards what has not been
// emitted. It waits for a call of emit that is in progress.
func (p *Probe) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	errs := []error{p.stopWatching()}
	for _, c := range slices.Backward(p.closers) {
		errs = append(errs, c.Close())
	}
	p.closers = nil
	return errors.Join(errs...)
}
