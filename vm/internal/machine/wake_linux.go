package machine

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/sandbox"
)

const (
	// reservedMemory is the memory that steps must leave to the kernel, guest and probe.
	reservedMemory = 256 << 20
	maxProcesses   = 4096
)

// apply sets the clock, reseeds the kernel's random generator and sizes the
// disk for this run. It returns the steps' limits.
func (w wakeMessage) apply(r root) (sandbox.Limits, error) {
	now := unix.NsecToTimespec(w.Time)
	if err := unix.ClockSettime(unix.CLOCK_REALTIME, &now); err != nil {
		return sandbox.Limits{}, fmt.Errorf("setting the clock: %w", err)
	}
	if err := reseed(w.Seed); err != nil {
		return sandbox.Limits{}, fmt.Errorf("reseeding the kernel: %w", err)
	}
	var system unix.Sysinfo_t
	if err := unix.Sysinfo(&system); err != nil {
		return sandbox.Limits{}, fmt.Errorf("measuring the memory: %w", err)
	}
	limits := w.limits(int64(system.Totalram) * int64(system.Unit))
	if err := r.resize(limits.Disk); err != nil {
		return sandbox.Limits{}, fmt.Errorf("sizing the disk: %w", err)
	}
	return limits, nil
}

// limits returns what was asked for, as far as a machine with so much memory
// can spare it. A full disk still leaves memory to run in.
func (w wakeMessage) limits(memory int64) sandbox.Limits {
	atMost := func(asked, most int64) int64 {
		if asked <= 0 {
			return most
		}
		return min(asked, most)
	}
	spare := max(memory-reservedMemory, memory/4)
	return sandbox.Limits{
		Memory:    atMost(w.Memory, spare),
		Disk:      atMost(w.Disk, spare/4*3),
		Processes: int(atMost(w.Processes, maxProcesses)),
	}
}

// reseed makes all that the kernel's generator gives from now on depend on seed.
// Adding entropy alone would not: the pool may not be drawn on for a minute.
func reseed(seed [32]byte) error {
	random, err := os.OpenFile("/dev/urandom", os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer random.Close()
	entropy := struct {
		bits, bytes int32
		data        [len(seed)]byte
	}{int32(8 * len(seed)), int32(len(seed)), seed}
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, random.Fd(), unix.RNDADDENTROPY, uintptr(unsafe.Pointer(&entropy))); errno != 0 {
		return errno
	}
	return unix.IoctlSetInt(int(random.Fd()), unix.RNDRESEEDCRNG, 0)
}
