package syscalls

import (
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/probes"
)

// Results from firstRestart up to maxErrno ask the kernel to restart a call.
const (
	firstRestart = 512
	maxErrno     = 4095
)

// Errno gives the error in a call's raw result, or zero.
func Errno(result int64) unix.Errno {
	switch {
	case result >= 0 || result < -maxErrno:
		return 0
	case result <= -firstRestart:
		return unix.EINTR
	}
	return unix.Errno(-result)
}

// A Readlink returns the target of the symbolic link at an absolute path whose
// parents are not links, or false if there is no link. It resolves as the
// traced thread would: /proc/self is that thread, not the probe.
type Readlink func(name string) (target string, ok bool)

// Resolve sets Real and RealTo for a call that changes files by name, and so
// returns no descriptor from which to read the real path.
func (c *Call) Resolve(e *probes.Event, args *Args, readlink Readlink) {
	flags := args.Get(c.AtFlags)
	switch c.Op {
	case probes.Rename, probes.Link:
		e.RealTo = readlink.resolve(e.To, flags&unix.AT_SYMLINK_FOLLOW != 0)
		fallthrough
	case probes.Create, probes.Delete, probes.Symlink, probes.Chmod, probes.Truncate:
		e.Real = readlink.resolve(e.Path, c.Follows && flags&unix.AT_SYMLINK_NOFOLLOW == 0)
	}
}

// maxLinks is the most symbolic links that the kernel follows in one path.
const maxLinks = 40

func (readlink Readlink) resolve(name string, followLast bool) string {
	done := "/"
	for rest, links := name, 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(done, part)
		if next != done && links < maxLinks && (rest != "" || followLast) {
			if target, ok := readlink(next); ok {
				links++
				if rest != "" {
					target += "/" + rest
				}
				if rest, next = target, done; path.IsAbs(target) {
					next = "/"
				}
			}
		}
		done = next
	}
	return done
}

// maxBound bounds the sockets that are remembered between bind and listen.
const maxBound = 4096

// Bound maps a socket to its Bind event, so that the later Listen, which has no
// address argument, can be given one.
type Bound map[string]probes.Event

// Note remembers a Bind, or completes a Listen, of the socket with that name.
func (b Bound) Note(e *probes.Event, socket string) {
	switch {
	case e.Op == probes.Listen:
		e.Addr, e.Path = b[socket].Addr, b[socket].Path
	case e.Errno == 0 && e.Network != "udp":
		if len(b) == maxBound {
			clear(b)
		}
		b[socket] = *e
	}
}
