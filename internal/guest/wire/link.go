package wire

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

// The greeting is of a fixed length, whatever the version.
const (
	greeting = "skilltest wire "
	version  = "0002\n"
)

// MaxStreams bounds the streams that are open at once. It leaves room for those
// that one side has finished with before the other.
const MaxStreams = 3 * MaxConnections

// backlog bounds the streams that wait to be accepted; yamux resets any more.
const backlog = 16

// A Link multiplexes streams over the single connection that a driver provides.
// Closing that connection must interrupt its Read and Write.
type Link struct {
	mux   *yamux.Session
	guard *frameGuard
}

// Host performs the host's side of the handshake and returns its end of the
// link. The host sends first, so a VM can be saved while its guest waits, and
// restored for another host.
func Host(stream io.ReadWriteCloser) (*Link, error) {
	if _, err := io.WriteString(stream, greeting+version); err != nil {
		return nil, err
	}
	theirs, err := readGreeting(stream)
	if err != nil {
		return nil, err
	}
	return newLink(stream, theirs, yamux.Client)
}

// Guest waits for the host's greeting and returns the guest's end of the link.
func Guest(stream io.ReadWriteCloser) (*Link, error) {
	theirs, err := readGreeting(stream)
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(stream, greeting+version); err != nil {
		return nil, err
	}
	return newLink(stream, theirs, yamux.Server)
}

func readGreeting(r io.Reader) (theirVersion string, err error) {
	line := make([]byte, len(greeting+version))
	if _, err := io.ReadFull(r, line); err != nil {
		return "", err
	}
	theirVersion, ok := strings.CutPrefix(string(line), greeting)
	if !ok {
		return "", Violation(fmt.Sprintf("%q in place of a greeting", line))
	}
	return theirVersion, nil
}

func newLink(stream io.ReadWriteCloser, theirVersion string, side func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)) (*Link, error) {
	if theirVersion != version {
		return nil, Violation(fmt.Sprintf("version %q, not %q: host and guest are different builds",
			strings.TrimSpace(theirVersion), strings.TrimSpace(version)))
	}
	g := &frameGuard{ReadWriteCloser: stream}
	mux, err := side(g, &yamux.Config{
		AcceptBacklog:       backlog,
		MaxStreamWindowSize: 1 << 20,
		LogOutput:           io.Discard,
		// The host has its own deadlines, and ends a stall by closing the link.
		// These two are unused or out of reach, but may not be zero.
		KeepAliveInterval:      time.Hour,
		ConnectionWriteTimeout: time.Hour,
	})
	if err != nil {
		return nil, err
	}
	return &Link{mux: mux, guard: g}, nil
}

// Open starts the control stream.
func (l *Link) Open() (io.ReadWriteCloser, error) { return l.mux.Open() }

// Accept returns the next stream that the peer has started. It ends the link if
// more than MaxStreams are open.
func (l *Link) Accept() (net.Conn, error) {
	stream, err := l.mux.Accept()
	if err == nil && l.mux.NumStreams() > MaxStreams {
		violation := Violation("too many streams")
		l.guard.violation.Store(&violation)
		l.mux.Close()
		return nil, violation
	}
	return stream, err
}

// Done is closed when the link has ended.
func (l *Link) Done() <-chan struct{} { return l.mux.CloseChan() }

// Err returns the protocol violation that ended the link, or nil.
func (l *Link) Err() error {
	if err := l.guard.violation.Load(); err != nil {
		return *err
	}
	return nil
}

// Close ends every stream, and the driver's.
func (l *Link) Close() error { return l.mux.Close() }

// The parts of a yamux frame header that the guard reads.
const (
	headerSize = 12
	typeData   = 0
	typeWindow = 1
)

// A frameGuard validates frame headers before yamux reads them, and allows only
// data and window updates. yamux trusts its peer: it starts a goroutine for
// each ping.
type frameGuard struct {
	io.ReadWriteCloser
	header    [headerSize]byte
	filled    int    // bytes of header that have been read
	body      uint32 // bytes of the current frame that are still to come
	violation atomic.Pointer[error]
}

// Read passes on all that comes before the end of the first bad header.
func (g *frameGuard) Read(p []byte) (int, error) {
	if err := g.violation.Load(); err != nil {
		return 0, *err
	}
	n, err := g.ReadWriteCloser.Read(p)
	for at := 0; at < n; {
		if g.body > 0 {
			skip := min(g.body, uint32(n-at))
			g.body -= skip
			at += int(skip)
			continue
		}
		start := at
		copied := copy(g.header[g.filled:], p[at:n])
		at += copied
		if g.filled = (g.filled + copied) % headerSize; g.filled != 0 {
			break
		}
		if violation := g.check(); violation != nil {
			g.violation.Store(&violation)
			return start, violation
		}
	}
	return n, err
}

func (g *frameGuard) check() error {
	muxVersion, kind := g.header[0], g.header[1]
	if muxVersion != 0 || kind != typeData && kind != typeWindow {
		return Violation(fmt.Sprintf("a frame that starts %q", g.header[:]))
	}
	if kind == typeData {
		g.body = binary.BigEndian.Uint32(g.header[8:])
	}
	return nil
}
