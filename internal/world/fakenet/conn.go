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
	maxIdle     = 2 * time.Minute  // with nothing sent either way
	maxLife     = 30 * time.Minute // of a connection
	maxRequests = 10_000           // on a connection; what follows is recorded as bytes
	// A client that has sent bytes and then waited this long is told that no answer is coming.
	patience = 2 * time.Second
	// A client that has said nothing for this long is taken to be waiting for a greeting.
	shyness = 5 * time.Second
)

// A client is one connection from the sandbox. Errors in writing to it are
// ignored, since what it sent before it left must still be read and recorded.
type client struct {
	in   *Internet
	base Exchange // what all its exchanges have in common
	conn net.Conn
	r    *bufio.Reader
	// hangUp ends the sending half of the underlying connection, or else all of it.
	hangUp func() error
}

// ServeConn serves a TCP connection to any port. It returns when the connection
// has ended and been recorded, and closes it.
func (in *Internet) ServeConn(step int, to netip.AddrPort, conn net.Conn) {
	defer conn.Close()
	defer time.AfterFunc(maxLife, func() { conn.Close() }).Stop()
	c := &client{in: in, base: in.exchange(step, "tcp", to), conn: idleConn{conn}, hangUp: conn.Close}
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		c.hangUp = half.CloseWrite
	}
	c.r = bufio.NewReader(c.conn)
	c.serve()
}

// serve picks a protocol by what the client says first, and only then by the port.
func (c *client) serve() {
	dialect, greets := dialects[c.base.Port]
	switch {
	case greets && c.awaitsGreeting(dialect.greeting, headStart):
		c.converse(dialect)
	case !greets && c.mayAwaitGreeting() && c.awaitsGreeting(ftp.greeting, shyness):
		c.converse(&ftp)
	case !c.secure() && c.startsWith(tlsHandshake):
		if c.startTLS() {
			c.serve()
		}
	case c.startsWith(methods...):
		c.serveHTTP()
	case greets:
		c.say(dialect.greeting)
		c.converse(dialect)
	case c.base.Port == dnsPort || c.secure() && c.base.Port == dnsOverTLSPort:
		c.serveDNS()
	default:
		c.serveRaw(nil)
	}
}

// mayAwaitGreeting rules out the connections that HTTP clients open ahead of need.
func (c *client) mayAwaitGreeting() bool {
	_, allowed := c.in.opts.Allow.route(c.base.Host, c.base.Port)
	return !allowed && !c.secure() && c.base.Port != 80 && c.base.Port != 443
}

// startsWith waits for no more bytes than it needs to tell.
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
	stream := c.in.newSpool()
	defer stream.reset()
	_, _ = stream.Write(read)
	drain(stream, c.r, c.hangUp)
	if stream.size > 0 {
		c.in.opts.Record(stream.into(c.base))
	}
}

// drain copies the rest of a stream. Programs such as nc wait for the server
// to finish, so it hangs up once the client has fallen silent.
func drain(into *spool, from io.Reader, hangUp func() error) {
	silence := time.AfterFunc(patience, func() { _ = hangUp() })
	defer silence.Stop()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		_, _ = into.Write(buffer[:n])
		if err != nil {
			return
		}
		silence.Reset(patience)
	}
}

func (c *client) say(text string) {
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

// An idleConn fails once nothing has been read or written for maxIdle.
type idleConn struct{ net.Conn }

func (c idleConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(maxIdle))
	return c.Conn.Read(p)
}

func (c idleConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(maxIdle))
	return c.Conn.Write(p)
}
