package session

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"testing"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/world/fakenet"
)

var nameServer = netip.MustParseAddrPort("192.0.2.53:53")

func TestLookupsAreBounded(t *testing.T) {
	internet, sent := fakenet.New(fakenet.Options{}), newStepTraffic(2)
	for i := range uint16(maxLookups + 6) {
		query := append([]byte("\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x04"), byte('a'+i%16), byte('a'+i/16%16), byte('a'+i/256), 'x')
		sent.datagram(internet, wire.Packet{Step: 2, To: nameServer, Data: append(query, 0, 0, 1, 0, 1)})
	}
	if lookups, dropped := sent.finish(t.Context(), maxOverrun); len(lookups) != maxLookups || dropped != 6 {
		t.Errorf("kept %d and dropped %d", len(lookups), dropped)
	}
}

func TestWhatIsNotServedIsCounted(t *testing.T) {
	for name, c := range map[string]struct{ step, sends, bytes, recorded int }{
		"within bounds":  {step: 2, recorded: 1},
		"another step":   {step: 1},
		"too many sends": {step: 2, sends: maxSends},
		"too many bytes": {step: 2, bytes: maxSent},
	} {
		recorded, sent := 0, newStepTraffic(2)
		sent.sends, sent.bytes = c.sends, c.bytes
		internet := fakenet.New(fakenet.Options{Record: func(fakenet.Exchange) { recorded++ }})
		sent.datagram(internet, wire.Packet{Step: c.step, To: nameServer, Data: []byte("no query")})
		if _, dropped := sent.finish(t.Context(), maxOverrun); recorded != c.recorded || dropped != 1-c.recorded {
			t.Errorf("%s: recorded %d and dropped %d", name, recorded, dropped)
		}
	}
}

func TestAConnectionEndsWithItsStep(t *testing.T) {
	var body string
	internet := fakenet.New(fakenet.Options{Record: func(e fakenet.Exchange) { body = string(e.Body) }})
	guest, host := net.Pipe()
	defer guest.Close()
	sent := newStepTraffic(1)
	sent.serving.Go(func() {
		internet.ServeConn(0, netip.MustParseAddrPort("192.0.2.1:4444"), newConnection(host, sent))
	})
	if _, err := io.WriteString(guest, "so far"); err != nil {
		t.Fatal(err)
	}
	if _, dropped := sent.finish(t.Context(), 0); body != "so far" || dropped != 1 {
		t.Errorf("recorded %q and dropped %d", body, dropped)
	}
}

func TestMalformedDatagramEndsTheSession(t *testing.T) {
	for _, bad := range []wire.Packet{
		{}, {To: netip.MustParseAddrPort("[2001:db8::1%zone]:53")}, {To: nameServer, Data: make([]byte, maxDatagram+1)},
	} {
		s := start(t, func(g *impostor) {
			if stream, err := g.link.Dial(wire.UDP); err == nil {
				_ = wire.NewConn[wire.Packet, wire.Packet](stream).Send(bad)
			}
		})
		if _, _, err := runStep(t.Context(), s); !errors.Is(err, wire.ErrProtocol) {
			t.Errorf("%v: got %v", bad.To, err)
		}
	}
}
