// Package ebpf is the probe that runs in the kernel. It needs privilege, and
// costs a step next to nothing.
//
// The kernel side decides nothing about what a call means. It copies out what a
// row of the system-call table says that the call points at, and this side
// decodes that through the same table as every other probe.
package ebpf
