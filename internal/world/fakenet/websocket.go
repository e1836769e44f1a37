package fakenet

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"io"
	"net/http"
	"strings"
)

// From RFC 6455.
const (
	acceptSuffix = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

	finalBit, reservedBits, maskBit = 0x80, 0x70, 0x80
	opClose, opPing, opPong         = 8, 9, 10
)

func isWebSocket(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

// serveWebSocket accepts an upgrade with no extensions, so that messages come
// uncompressed, and records each as an exchange like the upgrade.
func (c *client) serveWebSocket(upgrade Exchange, header http.Header) {
	accept := sha1.Sum([]byte(header.Get("Sec-WebSocket-Key") + acceptSuffix))
	fields := "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: " + base64.StdEncoding.EncodeToString(accept[:]) + "\r\n"
	if protocol, _, _ := strings.Cut(header.Get("Sec-WebSocket-Protocol"), ","); protocol != "" {
		fields += "Sec-WebSocket-Protocol: " + protocol + "\r\n"
	}
	c.send("HTTP/1.1 101 Switching Protocols\r\n" + fields + "\r\n")

	upgrade.Method, upgrade.Header = "MESSAGE", ""
	message := c.in.newCaptureBuffer()
	record := func() {
		if message.size > 0 {
			c.in.opts.Record(message.asBody(upgrade))
		}
		message.reset()
	}
	defer record()
	for range maxRequests {
		start := len(message.data)
		flags, ok := c.readFrame(message)
		switch op := flags &^ finalBit; {
		case !ok:
			return
		case op == opClose:
			if message.size-int64(start) == 2 && start == 0 {
				message.reset() // only a status code
			}
			record()
			c.send("\x88\x02\x03\xe8")
			return
		case op == opPing:
			echo := message.data[start:min(len(message.data), start+125)]
			c.send(string(append([]byte{finalBit | opPong, byte(len(echo))}, echo...)))
		case op != opPong && flags&finalBit != 0:
			record()
			c.send("\x81\x0b" + `{"ok":true}`)
		}
	}
}

// readFrame adds a frame's payload to message. What is not a client's frame is left unread.
func (c *client) readFrame(message *captureBuffer) (flags byte, ok bool) {
	head, err := c.r.Peek(2)
	if err != nil || head[0]&reservedBits != 0 || head[1]&maskBit == 0 {
		return 0, false
	}
	size, width := uint64(head[1]&^maskBit), 0
	switch size {
	case 126:
		width = 2
	case 127:
		width = 8
	}
	if head, err = c.r.Peek(2 + width + 4); err != nil {
		return 0, false
	}
	if width > 0 {
		size = binary.BigEndian.Uint64(append(make([]byte, 8-width, 8), head[2:2+width]...))
	}
	flags, mask := head[0], [4]byte(head[2+width:])
	_, _ = c.r.Discard(len(head))

	start := len(message.data)
	_, err = io.CopyN(message, c.r, int64(min(size, 1<<62)))
	for i := range message.data[start:] {
		message.data[start+i] ^= mask[i%4]
	}
	return flags, err == nil
}
