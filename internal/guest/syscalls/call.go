// Package syscalls is the one table of the Linux system calls that skilltest
// reports or refuses, with the decoding of their arguments into events.
//
// The seccomp filter is compiled from the table and every probe decodes through
// it, so they cannot disagree about a call.
package syscalls

import (
	"syscall"

	"github.com/skilltest/skilltest/probes"
)

// Args are the argument registers of a call.
type Args [6]uint64

// An Arg is the position of an argument, counted from 1. Zero means none.
type Arg uint8

// Get returns an argument, or 0 for none.
func (a *Args) Get(n Arg) uint64 {
	if n == 0 {
		return 0
	}
	return a[n-1]
}

// Int returns an argument as the kernel reads a C int: without its high half.
func (a *Args) Int(n Arg) int { return int(int32(a.Get(n))) }

// A Test is a condition on the low 32 bits of an argument. Every argument that
// the table tests is one whose high half the kernel ignores or rejects.
type Test struct {
	Arg         Arg
	Mask, Value uint32
	Not         bool
}

func is(n Arg, value uint32) Test    { return Test{n, ^uint32(0), value, false} }
func isNot(n Arg, value uint32) Test { return Test{n, ^uint32(0), value, true} }
func has(n Arg, flag uint32) Test    { return Test{n, flag, flag, false} }
func when(tests ...Test) []Test      { return tests }

// A PathArg locates a path among the arguments. Without Dir it is relative to
// the working directory, and without Name it is the descriptor's own file.
type PathArg struct{ Dir, Name Arg }

// A Call is one row of the table. The first row that matches a call decides it.
type Call struct {
	Nr   uint32
	When []Test // all must hold

	// Op is what the call is reported as, if anything. Name is for Event.Call.
	Op   probes.Op
	Name string

	// Refused calls never run. They return Errno, or succeed if it is zero.
	Refused bool
	Errno   syscall.Errno
	// Target, if set, is a process or process group. A probe that knows it to
	// be the step's own may let a refused call run after all.
	Target Arg

	Path, To   PathArg
	Follows    bool   // a symbolic link at the end of Path is followed
	OpenFlags  Arg    // O_*
	FixedFlags uint64 // O_* that the call implies
	OpenHow    Arg    // struct open_how
	AtFlags    Arg    // AT_*
	MoveFlags  Arg    // RENAME_*
	Mode       Arg
	Argv       Arg

	// The socket is always the first argument.
	Addr     Arg // struct sockaddr, followed by its length
	Messages Arg // struct msghdr, or an array of struct mmsghdr
	Count    Arg // the length of that array
	Family   Arg // of a socket being made, followed by its type
}

// Matches reports whether the row's conditions hold.
func (c *Call) Matches(args *Args) bool {
	for _, t := range c.When {
		if (uint32(args.Get(t.Arg))&t.Mask == t.Value) == t.Not {
			return false
		}
	}
	return true
}

// NeedsProbe reports whether a probe has anything to record or decide.
func (c *Call) NeedsProbe() bool { return c.Op != "" || c.Target != 0 }
