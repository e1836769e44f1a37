package session

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/skilltest/skilltest/internal/guest/wire"
)

// FuzzStream has a guest open a stream and say anything on it. The step must
// end, in good order or with a breach of the protocol.
func FuzzStream(f *testing.F) {
	const (
		query = "\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x01a\x04test\x00\x00\x01\x00\x01"
		host  = "\x02\x00\x00\x00\x01" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\xc0\x00\x02\x01" // TCP, step 1, 192.0.2.1
	)
	datagram := bytes.NewBuffer([]byte{byte(wire.UDP)})
	if err := wire.NewConn[wire.Packet, wire.Packet](datagram).Send(wire.Packet{Step: 1, To: nameServer, Data: []byte(query)}); err != nil {
		f.Fatal(err)
	}
	f.Add(datagram.Bytes())
	f.Add([]byte(host + "\x00\x35" + "\x00\x18" + query + "\x00\x02no"))
	f.Add([]byte(host + "\x00\x50" + "POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\nx"))
	f.Fuzz(func(t *testing.T, said []byte) {
		if len(said) == 0 {
			return
		}
		s := start(t, func(g *impostor) {
			if stream, err := g.link.Dial(wire.Service(said[0])); err == nil {
				go func() {
					_, _ = stream.Write(said[1:])
					stream.Close()
				}()
				_, _ = io.Copy(io.Discard, stream)
			}
			g.say(wire.Reply{Events: opens(g.step.Before, g.step.After), Done: true, End: &wire.End{}})
		})
		result, _, err := runStep(t.Context(), s)
		if err != nil && !errors.Is(err, wire.ErrProtocol) {
			t.Errorf("the step ended with %v", err)
		}
		if len(result.Lookups) > len(said) {
			t.Errorf("%d look-ups from %d bytes", len(result.Lookups), len(said))
		}
	})
}
