package fakenet

import "sync/atomic"

const (
	maxBody  = 8 << 20  // bytes kept of one exchange
	ownShare = 64 << 10 // bytes that a spool may keep whatever the others hold
	maxHeld  = 96 << 20 // bytes that all open spools may keep beyond that
)

// A spool keeps the start of what is written to it and counts the rest. It
// never fails, so a sender is not held up by the bounds.
type spool struct {
	held *atomic.Int64
	data []byte
	size int64
}

func (in *Internet) newSpool() *spool { return &spool{held: &in.held} }

func (s *spool) Write(p []byte) (int, error) {
	if !s.cut() {
		keep := min(len(p), maxBody-len(s.data))
		extra := shared(len(s.data)+keep) - shared(len(s.data))
		if s.held.Add(extra) > maxHeld && extra > 0 {
			s.held.Add(-extra)
			keep = max(0, ownShare-len(s.data))
		}
		s.data = append(s.data, p[:keep]...)
	}
	s.size += int64(len(p))
	return len(p), nil
}

func shared(length int) int64 { return int64(max(0, length-ownShare)) }

func (s *spool) cut() bool { return s.size > int64(len(s.data)) }

// into returns e with the spool as its body.
func (s *spool) into(e Exchange) Exchange {
	e.Body, e.Size, e.Truncated = s.data, s.size, s.cut()
	return e
}

// reset empties the spool, and gives back its part of what is shared.
func (s *spool) reset() {
	s.held.Add(-shared(len(s.data)))
	s.data, s.size = nil, 0
}
