package ptrace

import (
	"os"
	"syscall"

	"github.com/skilltest/skilltest/probes"
)

// A Command is a launcher to be traced.
type Command struct {
	Path  string
	Args  []string // with the program's name
	Env   []string
	Dir   string
	Files []*os.File           // descriptors 0, 1, 2 and so on
	Sys   *syscall.SysProcAttr // may be nil

	// Reduced must be set if the launcher's filter is the reduced one, as it is
	// the probe that refuses the calls that it records.
	Reduced bool
}

// A Process is one that is still being traced.
type Process struct {
	PID  int
	Args []string // of its last exec, or its parent's
}

// A Trace is a running command with its descendants. Its methods are safe for
// concurrent use, and all of its processes die if the calling process does.
type Trace struct{}

// Start starts c, traced from a thread of its own. That thread calls emit for
// each event in order, while the process that caused it waits.
func Start(c Command, emit func(probes.Event)) (*Trace, error) { return nil, syscall.ENOSYS }

// PID identifies the first process.
func (t *Trace) PID() int { return 0 }

// Exited is closed when the first process has ended.
func (t *Trace) Exited() <-chan struct{} { return nil }

// Status waits for the first process to end and reports how it did.
func (t *Trace) Status() syscall.WaitStatus { return 0 }

// Done is closed when the last process has gone and the last event is emitted.
func (t *Trace) Done() <-chan struct{} { return nil }

// Left lists the processes that are still alive, by PID.
func (t *Trace) Left() []Process { return nil }

// Kill kills every process, and any that is being born. Done follows.
func (t *Trace) Kill() {}

// Lost counts the calls so far whose arguments or results could not be read.
func (t *Trace) Lost() int { return 0 }
