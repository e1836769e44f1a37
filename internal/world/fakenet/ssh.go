package fakenet

import (
	"io"
	"net"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
)

const (
	sshVersion  = "SSH-2.0-OpenSSH_9.6"
	sshGreeting = sshVersion + "\r\n"
)

// serveSSH runs an SSH server after the greeting has been sent. It accepts any
// login and runs nothing. It records the commands and their input, or the raw
// stream if there was no login.
func (c *client) serveSSH() {
	stream := c.in.newCaptureBuffer()
	defer stream.reset()
	wrapped := &sshConn{Conn: c.conn, r: io.TeeReader(c.r, stream)}
	user, channels, err := c.acceptSSH(wrapped)

	received := c.in.newCaptureBuffer()
	defer received.reset()
	if err == nil {
		// One session at a time is enough for ssh and git, and bounds the work.
		for offer := range channels {
			_, _ = received.Write(offer.ExtraData())
			if offer.ChannelType() != "session" {
				_ = offer.Reject(ssh.Prohibited, "")
			} else if channel, requests, err := offer.Accept(); err == nil {
				serveSession(channel, requests, received)
			}
		}
	}
	_ = c.closeWrite()
	wrapped.detach()
	if err != nil {
		drain(stream, c.r, c.closeWrite)
		c.in.opts.Record(stream.asBody(c.base))
		return
	}
	e := received.asBody(c.base)
	e.Header += "SSH-User: " + user + "\r\n"
	c.in.opts.Record(e)
}

func (c *client) acceptSSH(conn net.Conn) (user string, channels <-chan ssh.NewChannel, err error) {
	a, err := c.in.ca()
	if err != nil {
		return "", nil, err
	}
	key, err := ssh.NewSignerFromKey(a.leafKey)
	if err != nil {
		return "", nil, err
	}
	config := &ssh.ServerConfig{ServerVersion: sshVersion, NoClientAuth: true}
	config.AddHostKey(key)
	server, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return "", nil, err
	}
	go ssh.DiscardRequests(requests)
	return server.User(), channels, nil
}

// serveSession takes a command and its input, and reports success with no output.
func serveSession(channel ssh.Channel, requests <-chan *ssh.Request, received *captureBuffer) {
	for request := range requests {
		// A subsystem, such as SFTP, would wait for answers.
		_ = request.Reply(request.Type != "subsystem", nil)
		_, _ = received.Write(append(request.Payload, '\n'))
		if request.Type == "exec" || request.Type == "shell" {
			break
		}
	}
	go ssh.DiscardRequests(requests)
	finish := sync.OnceValue(func() error {
		_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
		return channel.Close()
	})
	drain(received, channel, finish)
	_ = finish()
}

// An sshConn adapts a connection whose greeting has been sent for package ssh,
// which reads from its own goroutine and closes a connection that it cannot
// parse.
type sshConn struct {
	net.Conn
	greeted bool

	mu sync.Mutex
	r  io.Reader
}

func (c *sshConn) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.r.Read(p)
}

// Write leaves out the first write, which is the greeting.
func (c *sshConn) Write(p []byte) (int, error) {
	if !c.greeted {
		c.greeted = true
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func (*sshConn) Close() error { return nil }

// detach waits for a read in progress, and ends all later ones.
func (c *sshConn) detach() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.r = strings.NewReader("")
}
