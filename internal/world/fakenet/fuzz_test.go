package fakenet

import (
	"bytes"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// FuzzHTTPEvidence checks that no way of framing requests keeps a byte out of
// the record. A tilde stands for the data, since HTTP gives it no meaning.
func FuzzHTTPEvidence(f *testing.F) {
	for _, stream := range hidingPlaces {
		f.Add(strings.ReplaceAll(stream, decoy[4:], strings.Repeat("~", len(decoy)-4)))
	}
	f.Add("CONNECT ~.test:80 HTTP/1.1\r\nHost: ~\r\n\r\nGET http://~@~.test/~?~#~ HTTP/1.0\r\n\r\n")
	f.Add(post + "Expect: 100-continue\r\nX: ~\r\n ~\r\nContent-Length: 1\r\n\r\n~HEAD /~ HTTP/1.1\n\n")
	decoded := regexp.MustCompile(`(?i)content-encoding|websocket`) // what is recorded is then not what was sent
	f.Fuzz(func(t *testing.T, stream string) {
		if decoded.MatchString(stream) {
			return
		}
		b := newBench(t)
		b.ServeConn(0, netip.MustParseAddrPort("192.0.2.1:80"), script{r: strings.NewReader(stream)})
		if recorded := evidence(b.sent()); strings.Count(recorded, "~") < strings.Count(stream, "~") {
			t.Errorf("recorded only %q", recorded)
		}
	})
}

// FuzzDNSEvidence checks that a datagram is always recorded, and that an address
// which is given out leads back to its name.
func FuzzDNSEvidence(f *testing.F) {
	f.Add(query(f, dnsmessage.TypeA, "A.test."))
	f.Add(query(f, dnsmessage.TypeAAAA, "a.test.", "b.a.test."))
	f.Add(append(query(f, dnsmessage.TypeTXT, "a.test."), decoy...))
	f.Fuzz(func(t *testing.T, packet []byte) {
		b := newBench(t)
		reply := b.Datagram(0, netip.MustParseAddrPort("192.0.2.53:53"), packet)
		if len(b.seen) == 0 || reply != nil && !bytes.HasPrefix(reply, packet[:2]) {
			t.Fatalf("recorded %d exchanges, and replied %q", len(b.seen), reply)
		}
		if first := b.seen[0]; len(first.Body) < len(packet) && len(packet) > dnsHeader+len(first.Host)+1+questionTail+bareEDNS {
			t.Errorf("of %d bytes, only the name %q was recorded", len(packet), first.Host)
		}
		_, lookups := b.Resolve(0, packet)
		for _, lookup := range lookups {
			for _, addr := range lookup.Addrs {
				if host := b.exchange(0, "tcp", netip.AddrPortFrom(addr, 80)).Host; host != lookup.Name && !addr.IsLoopback() {
					t.Errorf("%q was given %v, which leads to %q", lookup.Name, addr, host)
				}
			}
		}
	})
}
