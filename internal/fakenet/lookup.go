package fakenet

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
)

const (
	dnsPort      = 53
	dnsHeader    = 12 // bytes
	questionTail = 5  // bytes that a question takes beyond the text of its name
	bareEDNS     = 11 // bytes of the empty OPT record that most clients add
)

// Resolve answers a DNS query, and records each name in it. The answer is nil
// if query is not one.
func (in *Internet) Resolve(step int, query []byte) (answer []byte, lookups []Lookup) {
	return in.resolve(Exchange{Step: step, Protocol: "udp", Port: dnsPort}, query)
}

// resolve records as carrier a query that has no question.
func (in *Internet) resolve(carrier Exchange, query []byte) ([]byte, []Lookup) {
	in.mu.Lock()
	answer, lookups := in.resolver.Answer(query)
	in.mu.Unlock()

	_, questions, _ := parseQuery(query)
	if len(questions) == 0 && carrier.To.IsValid() {
		in.recordBytes(carrier, query)
	}
	for i, q := range questions {
		e := carrier
		e.Protocol, e.Host, e.Method = "dns", spelling(q.Name), strings.TrimPrefix(q.Type.String(), "Type")
		// Anything but one question and an empty OPT record has room for more data.
		if i == 0 && (len(questions) > 1 || len(query) > dnsHeader+int(q.Name.Length)+questionTail+bareEDNS) {
			e.Body, e.Size = bytes.Clone(query), int64(len(query))
		}
		in.opts.Record(e)
	}
	return answer, lookups
}

// serveDNS answers queries, each with its length before it, until something else comes.
func (c *client) serveDNS() {
	for range maxRequests {
		prefix, err := c.r.Peek(2)
		if err != nil {
			break
		}
		frame, err := c.r.Peek(2 + int(binary.BigEndian.Uint16(prefix)))
		if err != nil {
			break
		}
		if _, questions, _ := parseQuery(frame[2:]); len(questions) == 0 {
			break
		}
		answer, _ := c.in.resolve(c.base, frame[2:])
		c.say(string(binary.BigEndian.AppendUint16(nil, uint16(len(answer)))) + string(answer))
		_, _ = io.CopyN(io.Discard, c.r, int64(len(frame)))
	}
	c.serveRaw(nil)
}
