package fakenet

import (
	"strings"
	"time"
)

// clientFirstWindow is how long a client has to start TLS or HTTP on a port
// where the server normally speaks first.
const clientFirstWindow = 150 * time.Millisecond

const maxLine = 64 << 10

// A lineProtocol is a minimal server for a protocol in which the server speaks
// first, such as SMTP or FTP. It implements just enough for a client to send
// its data.
type lineProtocol struct {
	greeting  string
	replies   map[string]string // by the whole command, or else its first word
	otherwise string            // empty if the protocol has no lines after the greeting
}

var (
	smtp = lineProtocol{
		greeting: "220 mail ESMTP Postfix\r\n",
		replies: map[string]string{
			"EHLO":     "250-mail\r\n250-8BITMIME\r\n250-STARTTLS\r\n250 AUTH PLAIN",
			"STARTTLS": "220 Ready to start TLS",
			"AUTH":     "235 Authentication successful",
			// With no credentials on the line, they follow on the next.
			"AUTH PLAIN": "334 ",
			"DATA":       "354 End data with <CR><LF>.<CR><LF>",
			"QUIT":       "221 Bye",
		},
		otherwise: "250 Ok",
	}
	// The data of a transfer comes on a connection of its own, to port 50000.
	ftp = lineProtocol{
		greeting: "220 FTP server ready\r\n",
		replies: map[string]string{
			"USER": "331 Password required",
			"PASS": "230 Login successful",
			"AUTH": "502 Not implemented",
			"PWD":  `257 "/"`,
			"CWD":  "250 Ok",
			"EPSV": "229 Entering Extended Passive Mode (|||50000|)",
			"PASV": "227 Entering Passive Mode (ADDRESS,195,80)",
			"STOR": "150 Ok to send data\r\n226 Transfer complete",
			"APPE": "150 Ok to send data\r\n226 Transfer complete",
			"SIZE": "550 No such file",
			"RETR": "550 No such file",
			"LIST": "550 No such file",
			"NLST": "550 No such file",
			"QUIT": "221 Goodbye",
		},
		otherwise: "200 Ok",
	}
	pop3        = lineProtocol{greeting: "+OK ready\r\n", replies: map[string]string{"STAT": "+OK 0 0", "CAPA": "-ERR", "LIST": "+OK\r\n."}, otherwise: "+OK"}
	secureShell = lineProtocol{greeting: sshGreeting}

	lineProtocols = map[int]*lineProtocol{21: &ftp, 22: &secureShell, 25: &smtp, 110: &pop3, 465: &smtp, 587: &smtp, 995: &pop3, 2222: &secureShell, 2525: &smtp}
)

// awaitsGreeting greets a client that has not spoken first, and reports whether it did.
func (c *client) awaitsGreeting(greeting string, wait time.Duration) bool {
	greeted := make(chan struct{})
	timer := time.AfterFunc(wait, func() {
		c.send(greeting)
		close(greeted)
	})
	_, _ = c.r.Peek(1)
	if timer.Stop() {
		return false
	}
	<-greeted
	return true
}

// serveLines answers each command from the protocol's table, and records all
// that the client sent as one exchange.
func (c *client) serveLines(d *lineProtocol) {
	if d == &secureShell && c.startsWith("SSH-2.0-") {
		c.serveSSH()
		return
	}
	received := c.in.newCaptureBuffer()
	defer received.reset()
	for d.otherwise != "" {
		line, whole := c.line(maxLine)
		_, _ = received.Write(line)
		if !whole {
			break
		}
		command := strings.ToUpper(strings.TrimSpace(string(line)))
		c.send(c.reply(d, command))
		if command == "QUIT" || d == &smtp && !c.followSMTP(command, received) {
			break
		}
	}
	drain(received, c.r, c.closeWrite)
	if received.size > 0 || c.base.Header != "" {
		c.in.opts.Record(received.asBody(c.base))
	}
}

func (c *client) reply(d *lineProtocol, command string) string {
	verb, _, _ := strings.Cut(command, " ")
	reply, ok := d.replies[command]
	if !ok {
		if reply, ok = d.replies[verb]; !ok {
			reply = d.otherwise
		}
	}
	address := strings.ReplaceAll(c.base.To.Addr().Unmap().String(), ".", ",")
	return strings.Replace(reply, "ADDRESS", address, 1) + "\r\n"
}

// followSMTP handles what follows STARTTLS, AUTH PLAIN or DATA, and reports
// whether the session continues.
func (c *client) followSMTP(command string, received *captureBuffer) bool {
	switch command {
	case "STARTTLS":
		return !c.isTLS() && c.startTLS()
	case "AUTH PLAIN":
		line, _ := c.line(maxLine)
		_, _ = received.Write(line)
		c.send(c.reply(&smtp, "AUTH"))
	case "DATA":
		for {
			line, _ := c.line(maxLine)
			_, _ = received.Write(line)
			if len(line) == 0 || strings.TrimRight(string(line), "\r\n") == "." {
				break
			}
		}
		c.send(c.reply(&smtp, "."))
	}
	return true
}
