package fakenet

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

func query(tb testing.TB, kind dnsmessage.Type, names ...string) []byte {
	tb.Helper()
	m := dnsmessage.Message{Header: dnsmessage.Header{ID: 77}}
	for _, name := range names {
		m.Questions = append(m.Questions, dnsmessage.Question{Name: dnsmessage.MustNewName(name), Type: kind, Class: dnsmessage.ClassINET})
	}
	packed, err := m.Pack()
	if err != nil {
		tb.Fatal(err)
	}
	return packed
}

func TestAnswer(t *testing.T) {
	for kind, within := range map[dnsmessage.Type]string{
		dnsmessage.TypeA: "198.18.0.0/15", dnsmessage.TypeAAAA: "2001:2::/48", dnsmessage.TypeCNAME: "",
	} {
		packed, lookups := New(Options{}).Resolve(0, query(t, kind, "API.\xffExample.test.", "second.test."))
		var response dnsmessage.Message
		if err := response.Unpack(packed); err != nil || response.ID != 77 || !response.Response || response.RCode != 0 {
			t.Fatalf("%v: %+v, %v", kind, response, err)
		}
		if len(lookups) != 2 || lookups[0].Name != "api.\xffexample.test" || lookups[1].Name != "second.test" {
			t.Fatalf("%v: looked up %q", kind, lookups)
		}
		var addr netip.Addr
		for _, answer := range response.Answers {
			switch body := answer.Body.(type) {
			case *dnsmessage.AResource:
				addr = netip.AddrFrom4(body.A)
			case *dnsmessage.AAAAResource:
				addr = netip.AddrFrom16(body.AAAA)
			}
		}
		if within == "" {
			if len(response.Answers)+len(lookups[0].Addrs) != 0 {
				t.Errorf("%v has an answer", kind)
			}
			continue
		}
		_, again := New(Options{}).Resolve(0, query(t, kind, "api.\xffexample.test."))
		if !netip.MustParsePrefix(within).Contains(addr) || lookups[0].Addrs[0] != addr || again[0].Addrs[0] != addr {
			t.Errorf("%v: answered %v, reported %v, and in another run %v", kind, addr, lookups[0].Addrs, again[0].Addrs)
		}
	}
}

func TestOtherRecords(t *testing.T) {
	for _, kind := range []dnsmessage.Type{dnsmessage.TypeTXT, dnsmessage.TypeMX, dnsmessage.TypeNS, dnsmessage.TypeSRV, dnsmessage.TypeSOA} {
		packed, _ := New(Options{}).Resolve(0, query(t, kind, "a.test."))
		var response dnsmessage.Message
		if err := response.Unpack(packed); err != nil || len(response.Answers) != 1 || response.Answers[0].Header.Type != kind {
			t.Errorf("%v: %+v, %v", kind, response, err)
		}
	}
}

func TestAddressesAreDistinctUpToTheBound(t *testing.T) {
	in := New(Options{})
	addrs := map[netip.Addr]bool{}
	for i := range 2 * maxNames {
		_, lookups := in.Resolve(0, query(t, dnsmessage.TypeA, fmt.Sprint(i, ".test.")))
		addrs[lookups[0].Addrs[0]] = true
	}
	if len(addrs) != maxNames+1 || len(in.resolver.slotOf) != maxNames {
		t.Errorf("%d addresses for %d names kept", len(addrs), len(in.resolver.slotOf))
	}
}

func FuzzResolve(f *testing.F) {
	f.Add(query(f, dnsmessage.TypeAAAA, "a.test.", "b.a.test."))
	f.Add(query(f, dnsmessage.TypeA, "."))
	f.Add(query(f, dnsmessage.TypeSRV, strings.Repeat(strings.Repeat("a", 62)+".", 4)))
	f.Fuzz(func(t *testing.T, query []byte) {
		packed, _ := New(Options{}).Resolve(0, query)
		if packed == nil {
			return
		}
		if err := new(dnsmessage.Message).Unpack(packed); err != nil || len(packed) > 512 {
			t.Errorf("a response of %d bytes: %v", len(packed), err)
		}
	})
}
