package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// The bounds on one message.
const (
	MaxFrame = 4 << 20 // bytes
	MaxList  = 1 << 15 // elements of any list
)

// ErrProtocol marks an error as the peer's breach of the protocol.
var ErrProtocol = errors.New("protocol violation")

// ErrTooLarge is returned by Send for a message of more than MaxFrame bytes.
var ErrTooLarge = errors.New("too large for one message")

// Violation returns an ErrProtocol that says what the peer sent.
func Violation(what string) error { return fmt.Errorf("%w: %s", ErrProtocol, what) }

// Strings travel as byte strings, since paths and output need not be UTF-8.
var (
	encoding = sync.OnceValues(cbor.EncOptions{
		String: cbor.StringToByteString,
		Time:   cbor.TimeRFC3339Nano,
	}.EncMode)
	decoding = sync.OnceValues(cbor.DecOptions{
		ByteStringToString:  cbor.ByteStringToStringAllowed,
		FieldNameByteString: cbor.FieldNameByteStringAllowed,
		ByteStringToTime:    cbor.ByteStringToTimeAllowed,
		IndefLength:         cbor.IndefLengthForbidden,
		TagsMd:              cbor.TagsForbidden,
		MaxNestedLevels:     8,
		MaxArrayElements:    MaxList,
		MaxMapPairs:         32,
	}.DecMode)
)

// A Conn sends messages of type S and receives messages of type R. Each is a
// length, as four big-endian bytes, and that many bytes of CBOR.
//
// One goroutine may send while another receives.
type Conn[S, R any] struct {
	w     io.Writer
	r     *bufio.Reader
	frame []byte
}

// NewConn returns a Conn on rw.
func NewConn[S, R any](rw io.ReadWriter) *Conn[S, R] {
	return &Conn[S, R]{w: rw, r: bufio.NewReader(rw)}
}

// Send writes one message.
func (c *Conn[S, R]) Send(message S) error {
	mode, err := encoding()
	if err != nil {
		return err
	}
	body, err := mode.Marshal(message)
	if err != nil {
		return err
	}
	if len(body) > MaxFrame {
		return fmt.Errorf("%d bytes are %w", len(body), ErrTooLarge)
	}
	frame := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(body)), uint32(len(body)))
	_, err = c.w.Write(append(frame, body...))
	return err
}

// Receive reads one message. It returns io.EOF only between messages.
func (c *Conn[S, R]) Receive() (R, error) {
	var message, none R
	var header [4]byte
	if _, err := io.ReadFull(c.r, header[:]); err != nil {
		return none, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > MaxFrame {
		return none, Violation(fmt.Sprintf("a message of %d bytes", size))
	}
	c.frame = slices.Grow(c.frame[:0], int(size))[:size]
	if _, err := io.ReadFull(c.r, c.frame); errors.Is(err, io.EOF) {
		return none, io.ErrUnexpectedEOF
	} else if err != nil {
		return none, err
	}
	mode, err := decoding()
	if err != nil {
		return none, err
	}
	if err := mode.Unmarshal(c.frame, &message); err != nil {
		return none, Violation(fmt.Sprintf("a message that cannot be decoded: %.200q", err))
	}
	return message, nil
}

// Chunks cuts f into one or more chunks of at most MaxChunk bytes.
func Chunks(f File) []Chunk {
	var chunks []Chunk
	for rest, more := f.Data, true; more; {
		n := min(len(rest), MaxChunk)
		f.Data, rest = rest[:n], rest[n:]
		more = rest != ""
		chunks = append(chunks, Chunk{File: f, More: more})
	}
	return chunks
}
