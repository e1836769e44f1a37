package session

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

var errTrafficLimit = errors.New("the step has sent too much")

// A connection is one of a step's TCP streams, as passed to the fake internet.
// It is closed when the step ends, and counts against the step's traffic limit.
// Unlike a yamux stream, Close ends reading as well as writing.
type connection struct {
	net.Conn
	traffic  *stepTraffic
	unwatch  func() bool
	complete atomic.Bool // it has been read to its end

	mu     sync.Mutex
	closed bool
}

func newConnection(stream net.Conn, t *stepTraffic) *connection {
	c := &connection{Conn: stream, traffic: t}
	c.unwatch = context.AfterFunc(t.lifetime, func() {
		if !c.complete.Load() {
			t.drop()
		}
		c.interrupt()
	})
	return c
}

func (c *connection) Read(p []byte) (int, error) {
	if c.isClosed() {
		return 0, net.ErrClosed
	}
	n, err := c.Conn.Read(p)
	c.complete.Store(errors.Is(err, io.EOF))
	if !c.traffic.spend(n) {
		c.interrupt()
		return 0, errTrafficLimit
	}
	return n, normalizeTimeout(err)
}

func (c *connection) Write(p []byte) (int, error) {
	if c.isClosed() {
		return 0, net.ErrClosed
	}
	n, err := c.Conn.Write(p)
	return n, normalizeTimeout(err)
}

// normalizeTimeout converts yamux's timeout error to os.ErrDeadlineExceeded, as
// net.Conn requires.
func normalizeTimeout(err error) error {
	if os.IsTimeout(err) {
		return os.ErrDeadlineExceeded
	}
	return err
}

func (c *connection) CloseWrite() error { return c.Conn.Close() }

func (c *connection) Close() error {
	c.unwatch()
	c.interrupt()
	return c.Conn.Close()
}

func (c *connection) interrupt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.closed = true
		_ = c.Conn.SetDeadline(time.Now()) // a stream's cannot fail
	}
}

func (c *connection) isClosed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed
}

func (c *connection) SetDeadline(t time.Time) error { return c.whileOpen(c.Conn.SetDeadline, t) }
func (c *connection) SetReadDeadline(t time.Time) error {
	return c.whileOpen(c.Conn.SetReadDeadline, t)
}
func (c *connection) SetWriteDeadline(t time.Time) error {
	return c.whileOpen(c.Conn.SetWriteDeadline, t)
}

// whileOpen keeps a new deadline from undoing an interruption.
func (c *connection) whileOpen(set func(time.Time) error, t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return net.ErrClosed
	}
	return set(t)
}
