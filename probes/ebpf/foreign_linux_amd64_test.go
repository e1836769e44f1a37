package ebpf_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/probes"
)

// program32 is a 32-bit executable that calls getpid and then traps. That call's
// number means writev to the native ABI, which is not reported.
func program32(t *testing.T) []byte {
	t.Helper()
	const base, headerSize, segmentSize = 0x8048000, 52, 32
	code := []byte{0xb8, 20, 0, 0, 0, 0xcd, 0x80, 0x0f, 0x0b} // mov $20, %eax; int $0x80; ud2
	size := uint32(headerSize + segmentSize + len(code))
	var file bytes.Buffer
	check(t, binary.Write(&file, binary.LittleEndian, struct {
		elf.Header32
		elf.Prog32
	}{
		elf.Header32{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386), Version: 1,
			Entry: base + headerSize + segmentSize, Phoff: headerSize, Ehsize: headerSize, Phentsize: segmentSize, Phnum: 1,
		},
		elf.Prog32{Type: uint32(elf.PT_LOAD), Vaddr: base, Filesz: size, Memsz: size, Flags: uint32(elf.PF_R | elf.PF_X)},
	}))
	return append(file.Bytes(), code...)
}

func TestA32BitCallIsRecorded(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(dir+"/old", program32(t), 0o700))
	g := newGuest(t, dir, "/bin/sh", "-c", "ulimit -c 0; ./old; true")
	seen := watch(t, g.scope())
	g.run()
	events, _ := seen()
	if slices.ContainsFunc(events, func(e probes.Event) bool { return e.Errno == int(unix.ENOEXEC) }) {
		t.Skip("this kernel runs no 32-bit programs")
	}
	if foreign := slices.DeleteFunc(events, func(e probes.Event) bool { return e.Call != "foreign ABI" }); len(foreign) != 1 {
		t.Errorf("got %+v", foreign)
	}
}
