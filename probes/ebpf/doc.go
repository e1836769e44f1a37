// Package ebpf is the probe that runs in the kernel. It needs privilege, and
// costs a step next to nothing.
//
// The kernel side decides nothing about what a call means. It copies out what a
// row of the system-call table says that the call points at, and this side
// decodes that through the same table as every other probe.
package ebpf

// The objects are committed, so that building needs no C compiler. They come out
// the same, byte for byte, from clang 14 and the headers of libbpf 1.1.
//
//go:generate go tool bpf2go -cc clang-14 -strip llvm-strip-14 -target amd64,arm64 -tags linux -type head -type item -type pseudo -type record_kind -type item_kind -type descriptor -type test -type path_arg bpf bpf/probe.c -- -mcpu=v3 -Wall -Werror
