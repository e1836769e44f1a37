package syscalls

import (
	"encoding/binary"
	"errors"

	"github.com/skilltest/skilltest/probes"
)

// The bounds on an exec's arguments. Past them the event says that it was cut.
const (
	MaxArgs     = 256
	MaxArgBytes = 32 << 10
)

// ErrArgv is the error of an exec whose arguments could not all be read.
var ErrArgv = errors.New("unreadable arguments")

// SetArgs gives an exec as much of argv as the bounds allow.
func SetArgs(e *probes.Event, argv []string) {
	e.Args, e.Cut = argv[:min(len(argv), MaxArgs)], len(argv) > MaxArgs
	room := MaxArgBytes
	for i, arg := range e.Args {
		if len(arg) > room {
			e.Args, e.Cut = append(e.Args[:i:i], arg[:room]), true
			return
		}
		room -= len(arg)
	}
}

// decodeArgv reads one word or one byte past the bounds, to tell a cut.
func decodeArgv(e *probes.Event, addr uint64, from Caller) error {
	var argv []string
	var word [8]byte
	for room := MaxArgBytes + 1; addr != 0 && room > 0 && len(argv) <= MaxArgs; addr += uint64(len(word)) {
		err := from.Read(addr, word[:])
		text := binary.NativeEndian.Uint64(word[:])
		if err == nil && text == 0 {
			break
		}
		var arg string
		if err == nil {
			arg, err = from.String(text, room)
		}
		if err != nil {
			e.Args, e.Cut = argv, true
			return ErrArgv
		}
		argv = append(argv, arg)
		room -= len(arg)
	}
	SetArgs(e, argv)
	return nil
}
