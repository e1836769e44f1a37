package vm

import (
	"bytes"
	"io"
	"net"
	"time"
)

// A console reads what the machine prints, and keeps a bounded part of it.
type console struct {
	conn  net.Conn
	ended chan struct{} // closed when QEMU has gone; the rest may then be read

	tail        []byte
	outOfMemory bool
}

func watchConsole(conn net.Conn) *console {
	c := &console{conn: conn, ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		_, _ = io.Copy(c, conn) // however it ends, there is no more to read
	}()
	return c
}

func (c *console) Write(p []byte) (int, error) {
	const kept = 32 << 10
	// The kernel says this of the machine and of a control group alike.
	const killed = "ut of memory: Killed process"
	from := max(0, len(c.tail)-len(killed))
	c.tail = append(c.tail, p...)
	c.outOfMemory = c.outOfMemory || bytes.Contains(c.tail[from:], []byte(killed))
	c.tail = c.tail[max(0, len(c.tail)-kept):]
	return len(p), nil
}

// stop stops reading, and reports whether the machine ended within the grace.
func (c *console) stop(grace time.Duration) (ended bool) {
	select {
	case <-c.ended:
		ended = true
	case <-time.After(grace):
	}
	c.conn.Close()
	<-c.ended
	return ended
}
