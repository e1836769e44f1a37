package fakenet

import "sync/atomic"

const (
	maxBody          = 8 << 20  // bytes kept of one exchange
	perBufferReserve = 64 << 10 // bytes that each buffer may always keep
	maxSharedBytes   = 96 << 20 // bytes that all open buffers together may keep beyond that
)

// A captureBuffer keeps the start of what is written to it, and counts the
// rest. Write never fails, so the limits do not block a sender.
type captureBuffer struct {
	sharedUsed *atomic.Int64
	data       []byte
	size       int64
}

func (in *Internet) newCaptureBuffer() *captureBuffer {
	return &captureBuffer{sharedUsed: &in.sharedUsed}
}

func (s *captureBuffer) Write(p []byte) (int, error) {
	if !s.truncated() {
		keep := min(len(p), maxBody-len(s.data))
		extra := shared(len(s.data)+keep) - shared(len(s.data))
		if s.sharedUsed.Add(extra) > maxSharedBytes && extra > 0 {
			s.sharedUsed.Add(-extra)
			keep = max(0, perBufferReserve-len(s.data))
		}
		s.data = append(s.data, p[:keep]...)
	}
	s.size += int64(len(p))
	return len(p), nil
}

func shared(length int) int64 { return int64(max(0, length-perBufferReserve)) }

func (s *captureBuffer) truncated() bool { return s.size > int64(len(s.data)) }

// asBody returns e with the buffer's content as its body.
func (s *captureBuffer) asBody(e Exchange) Exchange {
	e.Body, e.Size, e.Truncated = s.data, s.size, s.truncated()
	return e
}

// reset empties the buffer, and releases its part of the shared limit.
func (s *captureBuffer) reset() {
	s.sharedUsed.Add(-shared(len(s.data)))
	s.data, s.size = nil, 0
}
