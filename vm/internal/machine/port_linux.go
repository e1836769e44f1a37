package machine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// The kernel has no way to wait for a port, or for a host to come to one.
	pollInterval = 5 * time.Millisecond
	// disconnectGrace is how long the host must be disconnected before a woken
	// VM powers off. The connection event and the first bytes arrive
	// separately.
	disconnectGrace = 500 * time.Millisecond
	tick            = time.Second
)

var errNotWoken = errors.New("the host did not wake the machine")

// A port is the virtio-serial channel to the host. The device returns EOF
// whenever no host is connected; a port returns it only once that has lasted
// for eofGrace.
type port struct {
	file     *os.File
	eofGrace time.Duration
}

// openPort waits for the kernel to learn the channel's name, and opens it.
func openPort() (port, error) {
	for start := time.Now(); time.Since(start) < WakeTimeout; time.Sleep(pollInterval) {
		names, _ := filepath.Glob("/sys/class/virtio-ports/*/name") // the pattern is sound
		for _, path := range names {
			if name, err := os.ReadFile(path); err == nil && strings.TrimSpace(string(name)) == Channel {
				file, err := os.OpenFile("/dev/"+filepath.Base(filepath.Dir(path)), os.O_RDWR, 0)
				return port{file, WakeTimeout}, err
			}
		}
	}
	return port{}, errors.New("there is no virtio-serial port named " + Channel)
}

// awaitWake says that the machine is ready, and returns the host's answer. It
// powers the machine off if none comes. A closed channel is no sure sign of that:
// QEMU does not pass on a close that comes while it is restoring.
func (p port) awaitWake() (w wakeMessage, err error) {
	var woken atomic.Bool
	defer woken.Store(true)
	go func() {
		// Ticks are counted, so that a clock that leaps at a restore costs only one.
		for range WakeTimeout / tick {
			if time.Sleep(tick); woken.Load() {
				return
			}
		}
		_ = powerOff(errNotWoken) // there is no other way to try
	}()
	if _, err := p.file.WriteString(ready); err != nil {
		return wakeMessage{}, err
	}
	if err := binary.Read(p, binary.LittleEndian, &w); err != nil {
		return wakeMessage{}, fmt.Errorf("%w: %w", errNotWoken, err)
	}
	return w, nil
}

func (p port) Read(buffer []byte) (int, error) {
	for away := time.Duration(0); ; away += pollInterval {
		n, err := p.file.Read(buffer)
		if !errors.Is(err, io.EOF) || away >= p.eofGrace {
			return n, err
		}
		time.Sleep(pollInterval)
	}
}

func (p port) Write(data []byte) (int, error) { return p.file.Write(data) }

func (p port) Close() error { return p.file.Close() }

// powerOffOnEOF returns the port as the guest's stream.
func (p port) guestStream() io.ReadWriteCloser { return powerOffOnEOF{port{p.file, disconnectGrace}} }

// A powerOffOnEOF is a port that powers the VM off at EOF, whatever the guest
// is doing.
type powerOffOnEOF struct{ port }

func (l powerOffOnEOF) Read(buffer []byte) (int, error) {
	n, err := l.port.Read(buffer)
	if errors.Is(err, io.EOF) {
		err = powerOff(nil)
	}
	return n, err
}
