package syscalls

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A memory is a caller whose addresses start at zero.
type memory []byte

func (m memory) Read(addr uint64, p []byte) error {
	if addr > uint64(len(m)) || copy(p, m[addr:]) < len(p) {
		return unix.EFAULT
	}
	return nil
}

func (m memory) String(addr uint64, limit int) (string, error) {
	if addr >= uint64(len(m)) {
		return "", unix.EFAULT
	}
	text, _, _ := bytes.Cut(m[addr:], []byte{0})
	return string(text[:min(len(text), limit)]), nil
}

func (memory) File(int) (string, error)    { return "/work", nil }
func (memory) Network(int) (string, error) { return "tcp", nil }

// FuzzDecode gives each row of the table any registers and any memory, as a step can.
func FuzzDecode(f *testing.F) {
	const text = "\x00\x00\x00\x00\x00\x00\x00\x00a/../b\x00\x00"
	address := string(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX)) + "socket\x00\x00\x00\x00\x00\x00\x00\x00"
	words, _ := binary.Append(nil, binary.NativeEndian, []uint64{16, 16, 0})
	table := Table(false)
	for row := range table {
		f.Add(uint8(row), uint64(8), uint64(32), uint64(16), uint64(8), uint64(16), uint64(16), []byte(text+address+string(words)))
	}
	f.Fuzz(func(t *testing.T, row uint8, a, b, c, d, e, g uint64, mem []byte) {
		call, args := &table[int(row)%len(table)], &Args{a, b, c, d, e, g}
		events, err := call.Decode(nil, args, memory(mem))
		if err != nil && !errors.Is(err, unix.EFAULT) && !errors.Is(err, ErrArgv) {
			t.Errorf("%s: %v", call.Op, err)
		}
		if call.Path != (PathArg{}) && len(events) == 0 && err == nil {
			t.Errorf("%s: an event was lost in silence", call.Op)
		}
		for _, event := range events {
			if event.Op != call.Op || len(event.Args) > MaxArgs || len(strings.Join(event.Args, "")) > MaxArgBytes {
				t.Errorf("%s gave %+v", call.Op, event)
			}
			if event.Path != "" && event.Path[0] != '/' && event.Path[0] != '@' {
				t.Errorf("%s: the path %q is not absolute", call.Op, event.Path)
			}
			// Every second name is a link, so there are loops.
			call.Resolve(&event, args, func(name string) (string, bool) { return event.Path, len(name)%2 == 0 })
			if event.Real != "" && event.Real != path.Join("/", event.Real) {
				t.Errorf("%s: %q leads to %q", call.Op, event.Path, event.Real)
			}
		}
	})
}
