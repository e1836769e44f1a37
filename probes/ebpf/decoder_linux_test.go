//go:build amd64 || arm64

package ebpf

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
	"github.com/skilltest/skilltest/probes"
)

func raw[T bpfHead | bpfItem](v T, rest ...[]byte) []byte {
	start, _ := binary.Append(nil, binary.NativeEndian, v) // its size is fixed
	return append(start, slices.Concat(rest...)...)
}

func item(kind bpfItemKind, key int64, data string) []byte {
	return raw(bpfItem{Key: uint64(key), Kind: kind, Size: uint32(len(data))}, []byte(data))
}

// decodeAll decodes records for a guest that has no file system to ask.
func decodeAll(tb testing.TB, records ...[]byte) (events []probes.Event, unreadable int) {
	tb.Helper()
	nowhere, err := os.Open(os.DevNull)
	if err != nil {
		tb.Fatal(err)
	}
	defer nowhere.Close()
	d := newDecoder(&linkCache{guest: nowhere, fromDisk: map[string]bool{}}, func(e probes.Event) { events = append(events, e) })
	for _, record := range records {
		d.decode(record)
	}
	return events, d.takeUnreadable()
}

func TestATornRecordCountsAsLost(t *testing.T) {
	open := raw(bpfHead{Kind: bpfRecordKindRECORD_RETURNED, Nr: unix.SYS_OPENAT, Result: -int64(unix.ENOENT), Args: [6]uint64{0, 8}},
		item(bpfItemKindITEM_MEMORY, 8, "/a\x00"))
	if events, lost := decodeAll(t, open, open[:len(open)-1]); len(events) != 1 || events[0].Path != "/a" || lost != 1 {
		t.Errorf("decoded %+v and lost %d", events, lost)
	}
}

// FuzzDecode gives the decoder any series of records.
func FuzzDecode(f *testing.F) {
	between := []byte("\xffnext\xff")
	items := slices.Concat(
		item(bpfItemKindITEM_MEMORY, 8, "/a/../b\x00"), item(bpfItemKindITEM_MEMORY, 16, "\x01\x00/a/c\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"),
		item(bpfItemKindITEM_PATH, unix.AT_FDCWD, "b\x00a\x00"), item(bpfItemKindITEM_PATH, 0, "a\x00"), item(bpfItemKindITEM_PATH, -1, "sh\x00"),
		item(bpfItemKindITEM_PSEUDO, 8, string(binary.NativeEndian.AppendUint64(nil, unix.SOCKFS_MAGIC))+"12345678TCP\x00"),
		item(bpfItemKindITEM_FILENAME, 1, "/a"), item(bpfItemKindITEM_ARGUMENTS, 0, "sh\x00/a\x00x\x00"))
	for _, call := range syscalls.Table(false) {
		head := bpfHead{Thread: 1, Pid: 7, Nr: call.Nr, Args: [6]uint64{8, 16, 16, 8, 16, 16}}
		part := raw(head, items)
		if head.Kind = bpfRecordKindRECORD_RETURNED; call.Op == probes.Exec {
			head.Kind = bpfRecordKindRECORD_EXECUTED
		}
		f.Add(slices.Concat(part, between, raw(head), between, raw(head, items)))
	}
	f.Fuzz(func(t *testing.T, ring []byte) {
		events, _ := decodeAll(t, bytes.Split(ring, between)...)
		for _, e := range events {
			if len(e.Args) > syscalls.MaxArgs || len(strings.Join(e.Args, "")) > syscalls.MaxArgBytes {
				t.Errorf("%s has %d arguments of too many bytes", e.Op, len(e.Args))
			}
			if e.Errno != 0 && e.Real != "" {
				t.Errorf("%s failed, yet reached %q", e.Op, e.Real)
			}
		}
	})
}
