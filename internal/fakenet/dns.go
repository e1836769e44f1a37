// Package fakenet is the internet as a sandbox sees it. Nothing in it opens a
// socket.
package fakenet

import (
	"encoding/binary"
	"hash/fnv"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// Addresses come from ranges that are reserved for benchmarking, and so are
// neither routed nor taken for private: 198.18.0.0/15 and 2001:2::/48.
const (
	firstIPv4 = 198<<24 | 18<<16
	slots     = 1 << 17
)

// maxNames bounds the names that have an address of their own. All later ones
// share slot 0.
const maxNames = 10_000

// A Lookup is a name that was asked for, and the addresses that it was given.
type Lookup struct {
	Name  string // in lower case, with no final dot; any bytes
	Addrs []netip.Addr
}

// A Resolver gives every name an address. The zero value is ready to use, by
// one goroutine at a time.
type Resolver struct {
	slotOf map[string]uint32
	taken  map[uint32]bool
}

// Answer returns the response to a DNS query, and the look-ups in it. The
// response is nil if query is not one, and fits in a UDP packet.
func (r *Resolver) Answer(query []byte) ([]byte, []Lookup) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil || header.Response {
		return nil, nil
	}
	response := dnsmessage.Message{Header: dnsmessage.Header{
		ID: header.ID, OpCode: header.OpCode, RecursionDesired: header.RecursionDesired,
		Response: true, RecursionAvailable: true,
	}}
	var lookups []Lookup
	for {
		question, err := parser.Question()
		if err != nil {
			break
		}
		// Like real servers, answer one question; but any of them can carry data.
		lookup := Lookup{Name: canonical(question.Name)}
		if len(lookups) == 0 {
			response.Questions = []dnsmessage.Question{question}
			response.Answers, lookup.Addrs = r.records(question, lookup.Name)
		}
		lookups = append(lookups, lookup)
	}
	if len(lookups) == 0 {
		response.RCode = dnsmessage.RCodeFormatError
	}
	packed, err := response.Pack()
	if err != nil {
		return nil, lookups
	}
	return packed, lookups
}

// canonical folds only ASCII, as DNS does, so other bytes are kept exactly.
func canonical(name dnsmessage.Name) string {
	text := name.Data[:name.Length]
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	if len(text) == 1 {
		return "." // the root
	}
	return strings.TrimSuffix(string(text), ".")
}

// records answers a question for an address. A name has no other records.
func (r *Resolver) records(q dnsmessage.Question, name string) ([]dnsmessage.Resource, []netip.Addr) {
	record := dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class, TTL: 300}}
	var addr netip.Addr
	switch q.Type {
	case dnsmessage.TypeA:
		var ip [4]byte
		binary.BigEndian.PutUint32(ip[:], firstIPv4+r.slot(name))
		record.Body, addr = &dnsmessage.AResource{A: ip}, netip.AddrFrom4(ip)
	case dnsmessage.TypeAAAA:
		ip := [16]byte{0x20, 0x01, 0x00, 0x02}
		binary.BigEndian.PutUint32(ip[12:], r.slot(name))
		record.Body, addr = &dnsmessage.AAAAResource{AAAA: ip}, netip.AddrFrom16(ip)
	default:
		return nil, nil
	}
	return []dnsmessage.Resource{record}, []netip.Addr{addr}
}

// slot starts from a hash, so that a name has the same address in every run
// unless another took it first.
func (r *Resolver) slot(name string) uint32 {
	if slot, ok := r.slotOf[name]; ok || len(r.slotOf) == maxNames {
		return slot
	}
	if r.slotOf == nil {
		r.slotOf, r.taken = map[string]uint32{}, map[uint32]bool{0: true}
	}
	hash := fnv.New32a()
	hash.Write([]byte(name))
	slot := hash.Sum32() % slots
	for r.taken[slot] {
		slot = (slot + 1) % slots
	}
	r.slotOf[name], r.taken[slot] = slot, true
	return slot
}
