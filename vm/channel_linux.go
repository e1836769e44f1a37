package vm

import (
	"net"
	"sync/atomic"
	"time"
)

// A channel is the stream to the guest. It records whether the host or the VM
// closed it first.
type channel struct {
	conn     net.Conn
	closed   atomic.Bool
	lastRead atomic.Pointer[time.Time] // when the machine last sent something, if ever
	lost     atomic.Bool               // the machine went before the channel was closed
}

func (c *channel) Read(p []byte) (int, error) {
	n, err := c.conn.Read(p)
	if n > 0 {
		c.lastRead.Store(new(time.Now()))
	}
	return n, c.note(err)
}

func (c *channel) Write(p []byte) (int, error) {
	n, err := c.conn.Write(p)
	return n, c.note(err)
}

func (c *channel) note(err error) error {
	if err != nil && !c.closed.Load() {
		c.lost.Store(true)
	}
	return err
}

// recentlyActive reports whether the VM sent something within the last second,
// and is still connected.
func (c *channel) recentlyActive() bool {
	heard := c.lastRead.Load()
	return heard != nil && time.Since(*heard) < time.Second && !c.lost.Load()
}

func (c *channel) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	return c.conn.Close()
}
