package seccomp

import (
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

// Offsets in struct seccomp_data. Both architectures are little-endian, so an
// argument's low half comes first.
const (
	offsetNr   = 0
	offsetArch = 4
	offsetArgs = 16
)

// program compiles the table, row by row. The kernel caches the answer for each
// number that is allowed whatever its arguments, so most calls never run it.
func (p Policy) program() []bpf.Instruction {
	foreign := syscalls.Foreign()
	refuse := bpf.RetConstant{Val: p.action(&foreign)}
	prog := []bpf.Instruction{
		load(offsetArch),
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: syscalls.Arch, SkipTrue: 1},
		refuse,
		load(offsetNr),
		bpf.JumpIf{Cond: bpf.JumpLessThan, Val: syscalls.FirstForeign, SkipTrue: 1},
		refuse,
	}
	for _, call := range syscalls.Table(p.Reduced) {
		body := row(call.When, p.action(&call))
		prog = append(prog, bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: call.Nr, SkipTrue: uint8(len(body))})
		prog = append(prog, body...)
	}
	return append(prog, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW})
}

// action returns the filter's result for a call. It passes no SECCOMP_RET_DATA
// to the tracer, because a step's own filter could replace that. The tracer
// looks each call up itself.
func (p Policy) action(c *syscalls.Call) uint32 {
	switch {
	case p.Trace && c.NeedsProbe():
		return unix.SECCOMP_RET_TRACE
	case c.Refused:
		return unix.SECCOMP_RET_ERRNO | uint32(c.Errno)
	}
	return unix.SECCOMP_RET_ALLOW
}

// row returns the instructions for one table row. They return action if every
// test holds, and otherwise fall through with the call's number reloaded.
func row(tests []syscalls.Test, action uint32) []bpf.Instruction {
	const perTest = 3
	var body []bpf.Instruction
	for i, t := range tests {
		fails := bpf.JumpNotEqual
		if t.Not {
			fails = bpf.JumpEqual
		}
		body = append(body,
			load(offsetArgs+8*uint32(t.Arg-1)),
			bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: t.Mask},
			bpf.JumpIf{Cond: fails, Val: t.Value, SkipTrue: uint8((len(tests)-1-i)*perTest + 1)},
		)
	}
	body = append(body, bpf.RetConstant{Val: action})
	if len(tests) > 0 {
		body = append(body, load(offsetNr))
	}
	return body
}

func load(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }
