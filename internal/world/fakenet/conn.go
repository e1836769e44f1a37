package fakenet

import (
	"bufio"
	"io"
	"net"
	"net/netip"
	"strings"
	"time"
)

const (
	idleTimeout     = 2 * time.Minute  // with nothing sent either way
	maxConnLifetime = 30 * time.Minute // of a connection
	maxRequests     = 10_000           // on a connection; what follows is recorded as bytes
	// silenceTimeout is how long a client may be silent after sending before
	// the server closes its side.
	silenceTimeout = 2 * time.Second
	// greetingDelay is how long a client may send nothing before it is assumed
	// to be waiting for a server's greeting.
	greetingDelay = 5 * time.Second
)

// A client is one connection from the sandbox. Errors in writing to it are
// ignored, since what it sent before it left must still be read and recorded.
type client struct {
	in   *Internet
	base Exchange // what all its exchanges have in common
	conn net.Conn
	r    *bufio.Reader
	// closeWrite half-closes the underlying connection, or closes it if it
	// cannot be half-closed.
	closeWrite func() error
}

// ServeConn serves a TCP connection to any port. It returns when the connection
// has ended and been recorded, and closes it.
func (in *Internet) ServeConn(step int, to netip.AddrPort, conn net.Conn) {
	defer conn.Close()
	defer time.AfterFunc(maxConnLifetime, func() { conn.Close() }).Stop()
	c := &client{in: in, base: in.exchange(step, "tcp", to), conn: idleConn{conn}, closeWrite: conn.Close}
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		c.closeWrite = half.CloseWrite
	}
	c.r = bufio.NewReader(c.conn)
	c.serve()
}

// serve picks a protocol by what the client says first, and only then by the port.
func (c *client) serve() {
	protocol, greets := lineProtocols[c.base.Port]
	switch {
	case greets && c.awaitsGreeting(protocol.greeting, clientFirstWindow):
		c.serveLines(protocol)
	case !greets && c.mayAwaitGreeting() && c.awaitsGreeting(ftp.greeting, greetingDelay):
		c.serveLines(&ftp)
	case !c.isTLS() && c.startsWith(tlsHandshake):
		if c.startTLS() {
			c.serve()
		}
	case c.startsWith(methods...):
		c.serveHTTP()
	case greets:
		c.send(protocol.greeting)
		c.serveLines(protocol)
	case c.base.Port == dnsPort || c.isTLS() && c.base.Port == dnsOverTLSPort:
		c.serveDNS()
	default:
		c.serveRaw(nil)
	}
}

// mayAwaitGreeting reports whether a silent client might be waiting for a
// greeting. It excludes the connections that HTTP clients open in advance.
func (c *client) mayAwaitGreeting() bool {
	_, allowed := c.in.opts.Allow.route(c.base.Host, c.base.Port)
	return !allowed && !c.isTLS() && c.base.Port != 80 && c.base.Port != 443
}

// startsWith reports whether the stream starts with one of the prefixes. It
// consumes nothing, and waits for no more bytes than it needs.
func (c *client) startsWith(prefixes ...string) bool {
	for n, possible := 1, true; possible; n++ {
		start, err := c.r.Peek(n)
		if err != nil {
			break
		}
		possible = false
		for _, prefix := range prefixes {
			if prefix == string(start) {
				return true
			}
			possible = possible || strings.HasPrefix(prefix, string(start))
		}
	}
	return false
}

// serveRaw records the bytes already read and the rest of the stream, if there are any.
func (c *client) serveRaw(read []byte) {
	stream := c.in.newCaptureBuffer()
	defer stream.reset()
	_, _ = stream.Write(read)
	drain(stream, c.r, c.closeWrite)
	if stream.size > 0 {
		c.in.opts.Record(stream.asBody(c.base))
	}
}

// drain copies the rest of a stream into a buffer. Programs such as nc wait for
// the server to close, so it calls closeWrite once the client has gone silent.
func drain(into *captureBuffer, from io.Reader, closeWrite func() error) {
	silence := time.AfterFunc(silenceTimeout, func() { _ = closeWrite() })
	defer silence.Stop()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		_, _ = into.Write(buffer[:n])
		if err != nil {
			return
		}
		silence.Reset(silenceTimeout)
	}
}

func (c *client) send(text string) {
	if text != "" {
		_, _ = io.WriteString(c.conn, text)
	}
}

// line returns the next line with its ending. At an error, or past limit, it returns what it has.
func (c *client) line(limit int) (line []byte, whole bool) {
	for len(line) <= limit {
		part, err := c.r.ReadSlice('\n')
		line = append(line, part...)
		if err != bufio.ErrBufferFull { //nolint:errorlint // bufio returns it as it is
			return line, err == nil
		}
	}
	return line, false
}

// An idleConn fails once nothing has been read or written for idleTimeout.
type idleConn struct{ net.Conn }

func (c idleConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Read(p)
}

func (c idleConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Write(p)
}
