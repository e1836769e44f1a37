//go:build amd64 || arm64

package ebpf

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

// decodeStruct copies a structure that the kernel side wrote from the start of
// raw, and returns the rest.
func decodeStruct[T bpfHead | bpfItem | bpfPseudo](raw []byte) (v T, rest []byte) {
	n := copy(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)), raw)
	return v, raw[n:]
}

// A snapshot holds the memory and descriptor names that the kernel side copied
// during a call. It implements [syscalls.Caller], since the thread itself has
// moved on.
type snapshot struct{ items []byte }

func (s *snapshot) all() iter.Seq2[bpfItem, []byte] {
	return func(yield func(bpfItem, []byte) bool) {
		for raw := s.items; len(raw) > 0; {
			item, rest := decodeStruct[bpfItem](raw)
			if !yield(item, rest[:item.Size]) {
				return
			}
			raw = rest[item.Size:]
		}
	}
}

// valid reports whether every item is all there, which the other methods rely on.
func (s *snapshot) valid() bool {
	for raw := s.items; len(raw) > 0; {
		item, rest := decodeStruct[bpfItem](raw)
		if len(raw) < int(unsafe.Sizeof(item)) || int(item.Size) > len(rest) {
			return false
		}
		raw = rest[item.Size:]
	}
	return true
}

// memory gives the longest copy of the caller's memory from addr on.
func (s *snapshot) memory(addr uint64) (longest []byte) {
	for item, data := range s.all() {
		if skip := addr - item.Key; item.Kind == bpfItemKindITEM_MEMORY && skip < uint64(len(data)) && len(data[skip:]) > len(longest) {
			longest = data[skip:]
		}
	}
	return longest
}

func (s *snapshot) Read(addr uint64, p []byte) error {
	if copy(p, s.memory(addr)) < len(p) {
		return unix.EFAULT
	}
	return nil
}

func (s *snapshot) String(addr uint64, limit int) (string, error) {
	var text string
	for len(text) < limit {
		chunk := s.memory(addr + uint64(len(text)))
		if len(chunk) == 0 {
			return "", unix.EFAULT
		}
		chunk, _, ended := bytes.Cut(chunk[:min(len(chunk), limit-len(text))], []byte{0})
		if text += string(chunk); ended {
			break
		}
	}
	return text, nil
}

func (s *snapshot) descriptor(fd int) (bpfItemKind, []byte, error) {
	for item, data := range s.all() {
		if (item.Kind == bpfItemKindITEM_PATH || item.Kind == bpfItemKindITEM_PSEUDO) && uint32(item.Key) == uint32(fd) {
			return item.Kind, data, nil
		}
	}
	return 0, nil, unix.EBADF
}

// File returns a descriptor's name as /proc/self/fd would show it.
func (s *snapshot) File(fd int) (string, error) {
	kind, data, err := s.descriptor(fd)
	if err != nil {
		return "", err
	}
	if kind == bpfItemKindITEM_PATH {
		return joinReversed(data), nil
	}
	switch file, name := pseudo(data); file.Magic {
	case unix.SOCKFS_MAGIC:
		return fmt.Sprintf("socket:[%d]", file.Inode), nil
	case unix.PIPEFS_MAGIC:
		return fmt.Sprintf("pipe:[%d]", file.Inode), nil
	case unix.TMPFS_MAGIC, unix.HUGETLBFS_MAGIC: // a memfd
		return "/" + name, nil
	default:
		return "anon_inode:" + name, nil
	}
}

func (s *snapshot) Network(fd int) (string, error) {
	kind, data, err := s.descriptor(fd)
	if err != nil || kind != bpfItemKindITEM_PSEUDO {
		return "", err
	}
	if file, name := pseudo(data); file.Magic == unix.SOCKFS_MAGIC {
		return syscalls.NetworkOfProtocol(name), nil
	}
	return "", nil
}

func pseudo(data []byte) (file bpfPseudo, name string) {
	file, rest := decodeStruct[bpfPseudo](data)
	return file, unix.ByteSliceToString(rest)
}

// joinReversed makes a path of names that each end in NUL, last first.
func joinReversed(names []byte) string {
	if len(names) == 0 {
		return "/"
	}
	var path strings.Builder
	path.Grow(len(names))
	for len(names) > 0 {
		end := len(names) - 1
		start := bytes.LastIndexByte(names[:end], 0) + 1
		path.WriteByte('/')
		path.Write(names[start:end])
		names = names[:start]
	}
	return path.String()
}
