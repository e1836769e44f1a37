package session

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/skilltest/skilltest/internal/fakenet"
	"github.com/skilltest/skilltest/internal/wire"
)

const (
	maxLookups = 2000      // distinct names kept for a step
	maxQuery   = 1<<16 - 1 // bytes; DNS can carry no more
)

// A Lookup is a name that a step asked for, with its made-up addresses.
type Lookup = fakenet.Lookup

// accept serves the streams that the guest opens, whose number the link bounds.
func (s *Session) accept() {
	for {
		stream, err := s.link.Accept()
		if err != nil {
			return
		}
		go func() {
			if err := s.names.serve(stream); err != nil {
				s.end(err)
			}
		}()
	}
}

// A nameService answers the sandbox's DNS queries and notes those of the
// current step.
type nameService struct {
	mu       sync.Mutex
	resolver fakenet.Resolver
	step     int
	lookups  []Lookup
	index    map[string]int // into lookups; nil between steps
	dropped  int
}

// serve returns only a breach of the protocol. The end of the link is left to
// the control stream, which may still hold evidence.
func (n *nameService) serve(stream io.ReadWriter) error {
	conn := wire.NewConn[wire.Packet, wire.Packet](stream)
	service, err := wire.ReadService(stream)
	if err == nil && service != wire.DNS {
		return wire.Violation("a stream for an unknown service")
	}
	for err == nil {
		var query wire.Packet
		if query, err = conn.Receive(); err != nil {
			break
		}
		if len(query.Data) > maxQuery {
			return wire.Violation("an oversized DNS query")
		}
		err = conn.Send(wire.Packet{Step: query.Step, Data: n.answer(query)})
	}
	if errors.Is(err, wire.ErrProtocol) {
		return err
	}
	return nil
}

func (n *nameService) answer(query wire.Packet) []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	response, lookups := n.resolver.Answer(query.Data)
	if n.index != nil && query.Step == n.step {
		for _, lookup := range lookups {
			n.note(lookup)
		}
	}
	return response
}

func (n *nameService) note(lookup Lookup) {
	i, known := n.index[lookup.Name]
	switch {
	case known:
		for _, addr := range lookup.Addrs {
			if !slices.Contains(n.lookups[i].Addrs, addr) {
				n.lookups[i].Addrs = append(n.lookups[i].Addrs, addr)
			}
		}
	case len(n.lookups) < maxLookups:
		n.index[lookup.Name] = len(n.lookups)
		n.lookups = append(n.lookups, lookup)
	default:
		n.dropped++
	}
}

func (n *nameService) begin(step int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.step, n.lookups, n.index, n.dropped = step, nil, map[string]int{}, 0
}

// finish returns the step's look-ups, and how many there was no room for.
func (n *nameService) finish() (lookups []Lookup, dropped int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.index = nil
	return n.lookups, n.dropped
}
