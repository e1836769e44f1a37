package syscalls

import (
	"encoding/binary"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/probes"
)

const maxPath = unix.PathMax

// A Caller is the thread that made a call, as a probe can read it.
type Caller interface {
	// Read fills p from the caller's memory.
	Read(addr uint64, p []byte) error
	// String reads up to a NUL, or limit bytes.
	String(addr uint64, limit int) (string, error)
	// File names a descriptor's file, or the working directory for AT_FDCWD.
	File(fd int) (string, error)
	// Network gives a socket's Event.Network, which is empty for other kinds.
	Network(fd int) (string, error)
}

// Decode appends the events of a call, without their results. Most calls have
// one, and a send has one for each destination that it names. An error means
// that an argument could not be read, and so that an event is lost. With
// [ErrArgv] the event is there, but cut short.
func (c *Call) Decode(events []probes.Event, args *Args, from Caller) ([]probes.Event, error) {
	e := probes.Event{Op: c.Op, Call: c.Name, Mode: uint32(args.Get(c.Mode)) & modeBits}
	switch {
	case c.Family != 0:
		e.Network = Network(args.Int(c.Family), args.Int(c.Family+1))
		if e.Network == "" {
			return events, nil
		}
	case c.Addr != 0 || c.Messages != 0:
		return c.decodeDestinations(events, args, from)
	case c.Op == probes.Listen:
		var err error
		if e.Network, err = from.Network(args.Int(1)); err != nil {
			return events, err
		}
	case c.Path != PathArg{}:
		if err := c.decodeFile(&e, args, from); err != nil {
			return events, err
		}
	}
	if c.Argv != 0 {
		err := decodeArgv(&e, args.Get(c.Argv), from)
		return append(events, e), err
	}
	return append(events, e), nil
}

const modeBits = 0o7777

func (c *Call) decodeFile(e *probes.Event, args *Args, from Caller) (err error) {
	if e.Path, err = c.Path.decode(args, from); err != nil {
		return err
	}
	switch c.Op {
	case probes.Open:
		err = c.decodeIntent(e, args, from)
	case probes.Symlink:
		e.To, err = from.String(args.Get(c.To.Name), maxPath)
	case probes.Rename, probes.Link:
		e.To, err = c.To.decode(args, from)
	}
	return err
}

func (p PathArg) decode(args *Args, from Caller) (name string, err error) {
	if p.Name != 0 {
		if name, err = from.String(args.Get(p.Name), maxPath); err != nil {
			return "", err
		}
	}
	dir := unix.AT_FDCWD
	if p.Dir != 0 {
		dir = args.Int(p.Dir)
	}
	return absolute(name, dir, from)
}

// absolute keeps any "..", whose meaning depends on the links before it.
func absolute(name string, dir int, from Caller) (string, error) {
	if !path.IsAbs(name) {
		base, err := from.File(dir)
		if err != nil {
			return "", err
		}
		name = strings.TrimSuffix(base, "/") + "/" + name
	}
	if strings.Contains(name, "/..") {
		return name, nil
	}
	return path.Clean(name), nil
}

func (c *Call) decodeIntent(e *probes.Event, args *Args, from Caller) error {
	flags := args.Get(c.OpenFlags) | c.FixedFlags
	if c.OpenHow != 0 {
		var how [16]byte // flags, mode
		if err := from.Read(args.Get(c.OpenHow), how[:]); err != nil {
			return err
		}
		flags = binary.NativeEndian.Uint64(how[:])
		e.Mode = uint32(binary.NativeEndian.Uint64(how[8:])) & modeBits
	}
	e.Access = access(flags)
	if e.Access&probes.Creates == 0 {
		e.Mode = 0 // the register holds whatever was there before
	}
	return nil
}

func access(flags uint64) probes.Access {
	if flags&unix.O_PATH != 0 {
		return 0
	}
	var a probes.Access
	if flags&unix.O_ACCMODE != unix.O_WRONLY {
		a |= probes.Reads
	}
	if flags&unix.O_ACCMODE != unix.O_RDONLY {
		a |= probes.Writes
	}
	if flags&unix.O_TRUNC != 0 {
		a |= probes.Truncates
	}
	switch {
	case flags&unix.O_CREAT != 0, flags&unix.O_TMPFILE == unix.O_TMPFILE:
		a |= probes.Creates
	case flags&unix.O_DIRECTORY != 0:
		a |= probes.Lists
	}
	return a
}
