package fakenet

import (
	"bytes"
	"encoding/binary"
	"strings"
)

const (
	dnsPort      = 53
	dnsHeader    = 12 // bytes
	questionTail = 5  // bytes that a question takes beyond the text of its name
	bareEDNS     = 11 // bytes of the empty OPT record that most clients add
)

// Resolve answers a DNS query, and records each name in it. If query has no
// question, the answer is nil and nothing is recorded: pass it on as other data.
func (in *Internet) Resolve(step int, query []byte) (answer []byte, lookups []Lookup) {
	return in.resolve(Exchange{Step: step, Port: dnsPort}, query)
}

func (in *Internet) resolve(carrier Exchange, query []byte) ([]byte, []Lookup) {
	header, questions := parseQuery(query)
	if len(questions) == 0 {
		return nil, nil
	}
	in.mu.Lock()
	answer, lookups := in.resolver.answer(header, questions)
	in.mu.Unlock()

	for i, q := range questions {
		e := carrier
		e.Protocol, e.Host, e.Method = "dns", rawName(q.Name), strings.TrimPrefix(q.Type.String(), "Type")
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
		answer, _ := c.in.resolve(c.base, frame[2:])
		if answer == nil {
			break
		}
		c.send(string(binary.BigEndian.AppendUint16(nil, uint16(len(answer)))) + string(answer))
		_, _ = c.r.Discard(len(frame))
	}
	c.serveRaw(nil)
}
