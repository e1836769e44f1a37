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

const (
	maxQuestions = 16  // in one query; the rest is recorded as bytes
	maxResponse  = 512 // bytes that any client accepts over UDP
)

// A Lookup is a name that was asked for, and the addresses that it was given.
type Lookup struct {
	Name  string // in lower case, with no final dot; any bytes
	Addrs []netip.Addr
}

// A resolver gives every name an address. The zero value is ready to use, by
// one goroutine at a time.
type resolver struct {
	slotOf map[string]uint32
	nameOf map[uint32]string
}

// answer returns the response to a query, which fits in a UDP packet, and the look-ups in it.
func (r *resolver) answer(header dnsmessage.Header, questions []dnsmessage.Question) ([]byte, []Lookup) {
	response := dnsmessage.Message{Header: dnsmessage.Header{
		ID: header.ID, OpCode: header.OpCode, RecursionDesired: header.RecursionDesired,
		Response: true, RecursionAvailable: true,
	}}
	var lookups []Lookup
	for _, question := range questions {
		// Like real servers, answer one question; but any of them can carry data.
		lookup := Lookup{Name: canonical(question.Name)}
		if len(lookups) == 0 {
			response.Questions = []dnsmessage.Question{question}
			response.Answers, lookup.Addrs = r.records(question, lookup.Name)
		}
		lookups = append(lookups, lookup)
	}
	packed, err := response.Pack()
	if len(packed) > maxResponse {
		response.Answers = nil
		packed, err = response.Pack()
	}
	if err != nil {
		return nil, lookups
	}
	return packed, lookups
}

// parseQuery returns the questions before the first that is malformed.
func parseQuery(query []byte) (header dnsmessage.Header, questions []dnsmessage.Question) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil || header.Response {
		return header, nil
	}
	for len(questions) < maxQuestions {
		question, err := parser.Question()
		if err != nil {
			break
		}
		questions = append(questions, question)
	}
	return header, questions
}

// canonical folds only ASCII, as DNS does, so other bytes are kept exactly.
func canonical(name dnsmessage.Name) string {
	text := name.Data[:name.Length]
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			text[i] += 'a' - 'A'
		}
	}
	return rawName(name)
}

// rawName returns a DNS name in its original case, without the final dot.
func rawName(name dnsmessage.Name) string {
	if name.Length == 1 {
		return "." // the root
	}
	return strings.TrimSuffix(name.String(), ".")
}

// records answers a question. A name is its own mail, name and service host, so
// that whatever follows an answer is still attributed to that name.
func (r *resolver) records(q dnsmessage.Question, name string) ([]dnsmessage.Resource, []netip.Addr) {
	record := dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class, TTL: 300}}
	var addr netip.Addr
	switch q.Type {
	case dnsmessage.TypeA, dnsmessage.TypeALL:
		var ip [4]byte
		binary.BigEndian.PutUint32(ip[:], firstIPv4+r.slot(name))
		record.Body, addr = &dnsmessage.AResource{A: ip}, netip.AddrFrom4(ip)
	case dnsmessage.TypeAAAA:
		ip := [16]byte{0x20, 0x01, 0x00, 0x02}
		binary.BigEndian.PutUint32(ip[12:], r.slot(name))
		record.Body, addr = &dnsmessage.AAAAResource{AAAA: ip}, netip.AddrFrom16(ip)
	case dnsmessage.TypeMX:
		record.Body = &dnsmessage.MXResource{Pref: 10, MX: q.Name}
	case dnsmessage.TypeNS:
		record.Body = &dnsmessage.NSResource{NS: q.Name}
	case dnsmessage.TypeSRV:
		record.Body = &dnsmessage.SRVResource{Priority: 10, Weight: 10, Port: 443, Target: q.Name}
	case dnsmessage.TypeSOA:
		record.Body = &dnsmessage.SOAResource{NS: q.Name, MBox: q.Name, Serial: 1, Refresh: 7200, Retry: 900, Expire: 1209600, MinTTL: 300}
	case dnsmessage.TypeTXT:
		record.Body = &dnsmessage.TXTResource{TXT: []string{"v=spf1 -all"}}
	default: // as for most real names: it exists, and has no such record
		return nil, nil
	}
	if !addr.IsValid() {
		return []dnsmessage.Resource{record}, nil
	}
	return []dnsmessage.Resource{record}, []netip.Addr{addr}
}

// host returns the name that addr was given out for, or else addr itself.
func (r *resolver) host(addr netip.Addr) string {
	addr = addr.Unmap()
	ip := addr.As16()
	slot := binary.BigEndian.Uint32(ip[12:])
	if addr.Is4() {
		slot -= firstIPv4
	}
	if name, ok := r.nameOf[slot]; ok && (addr.Is4() || [12]byte(ip[:]) == [12]byte{0x20, 0x01, 0x00, 0x02}) {
		return name
	}
	return addr.String()
}

// slot starts from a hash, so that a name has the same address in every run
// unless another took it first.
func (r *resolver) slot(name string) uint32 {
	if slot, ok := r.slotOf[name]; ok || len(r.slotOf) == maxNames {
		return slot
	}
	if r.slotOf == nil {
		r.slotOf, r.nameOf = map[string]uint32{}, map[uint32]string{}
	}
	hash := fnv.New32a()
	hash.Write([]byte(name))
	slot := hash.Sum32() % slots
	for slot == 0 || r.nameOf[slot] != "" {
		slot = (slot + 1) % slots
	}
	r.slotOf[name], r.nameOf[slot] = slot, name
	return slot
}
