package seccomp

import (
	"encoding/binary"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

// The probe's tests run this filter in the kernel. These run it in an emulator,
// which can make every call and speak every ABI.

func emulate(t *testing.T, p Policy) func(arch, nr uint32, args syscalls.Args) uint32 {
	t.Helper()
	vm, err := bpf.NewVM(p.program())
	if err != nil {
		t.Fatal(err)
	}
	return func(arch, nr uint32, args syscalls.Args) uint32 {
		// The emulator loads words in network order.
		data := make([]byte, offsetArgs+8*len(args))
		binary.BigEndian.PutUint32(data[offsetNr:], nr)
		binary.BigEndian.PutUint32(data[offsetArch:], arch)
		for i, arg := range args {
			binary.BigEndian.PutUint32(data[offsetArgs+8*i:], uint32(arg))
			binary.BigEndian.PutUint32(data[offsetArgs+8*i+4:], uint32(arg>>32))
		}
		action, err := vm.Run(data)
		if err != nil {
			t.Fatal(err)
		}
		return uint32(action)
	}
}

func TestFilterAgreesWithTheTable(t *testing.T) {
	for _, p := range []Policy{{}, {Trace: true}, {Reduced: true}, {Trace: true, Reduced: true}} {
		filter, table := emulate(t, p), syscalls.Table(p.Reduced)
		check := func(nr uint32, args syscalls.Args) {
			want := uint32(unix.SECCOMP_RET_ALLOW)
			for _, c := range table {
				if c.Nr == nr && c.Matches(&args) {
					want = p.action(&c)
					break
				}
			}
			if got := filter(syscalls.Arch, nr, args); got != want {
				t.Errorf("%+v: call %d%v: got %#x, want %#x", p, nr, args, got, want)
			}
		}
		for nr := range uint32(512) {
			check(nr, syscalls.Args{})
			check(nr, syscalls.Args{1, 1, 1, 1, 1, 1})
		}
		for _, c := range table {
			var args syscalls.Args
			for _, test := range c.When {
				args[test.Arg-1] = 1<<32 | uint64(test.Value)
				check(c.Nr, args)
			}
		}
	}
}

func TestForeignABIsAreRefused(t *testing.T) {
	filter := emulate(t, Policy{})
	for _, call := range [][2]uint32{
		{unix.AUDIT_ARCH_I386, 5}, {unix.AUDIT_ARCH_ARM, 5}, {syscalls.Arch, syscalls.FirstForeign | unix.SYS_GETPID},
	} {
		if got := filter(call[0], call[1], syscalls.Args{}); got != unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS) {
			t.Errorf("%#x: got %#x", call, got)
		}
	}
}

func TestOnlyCallsOfInterestStop(t *testing.T) {
	filter := emulate(t, Policy{Trace: true})
	for _, nr := range []uint32{
		unix.SYS_READ, unix.SYS_WRITE, unix.SYS_MMAP, unix.SYS_STATX, unix.SYS_IOCTL, unix.SYS_CLONE, unix.SYS_SENDTO, unix.SYS_KILL,
	} {
		if got := filter(syscalls.Arch, nr, syscalls.Args{}); got != unix.SECCOMP_RET_ALLOW {
			t.Errorf("call %d: got %#x", nr, got)
		}
	}
}
