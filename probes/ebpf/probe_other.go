//go:build !linux || !(amd64 || arm64)

package ebpf

import (
	"errors"

	"github.com/skilltest/skilltest/probes"
)

var errNotLinux = errors.New("eBPF needs Linux on amd64 or arm64")

// A Probe cannot be had on this system.
type Probe struct{}

// Prepare does nothing on this system.
func Prepare() {}

// Load fails on this system.
func Load() (*Probe, error) { return nil, errNotLinux }

// Watch fails on this system.
func (*Probe) Watch(probes.Scope, func(probes.Event)) error { return errNotLinux }

// KnowLink does nothing on this system.
func (*Probe) KnowLink(_, _ string) {}

// Flush fails on this system.
func (*Probe) Flush() (lost int, err error) { return 0, errNotLinux }

// Reset has no watch to end on this system.
func (*Probe) Reset() error { return nil }

// Close has nothing to release on this system.
func (*Probe) Close() error { return nil }
