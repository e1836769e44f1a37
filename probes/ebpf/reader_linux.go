//go:build amd64 || arm64

package ebpf

import (
	"time"

	"github.com/cilium/ebpf/ringbuf"
)

// pollInterval is how long an event may wait, short of a flush. It is far less than
// the time that it takes to fill the ring.
const pollInterval = 5 * time.Millisecond

// A reader is the goroutine that empties the ring into a decoder.
type reader struct {
	ring    *ringbuf.Reader
	decoder *decoder
	record  ringbuf.Record
	err     error // the first, which ends reading

	flushes    chan chan<- flushResult
	links      chan symlink
	quit, done chan struct{}
}

// A symlink is one that no watched process made.
type symlink struct{ path, target string }

type flushResult struct {
	unreadable int
	err        error
}

func startReader(ring *ringbuf.Reader, d *decoder) *reader {
	ring.SetDeadline(time.Now()) // the kernel side sends no wake-up to wait for
	r := &reader{
		ring: ring, decoder: d, flushes: make(chan chan<- flushResult), links: make(chan symlink),
		quit: make(chan struct{}), done: make(chan struct{}),
	}
	go r.run()
	return r
}

func (r *reader) run() {
	defer close(r.done)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-poll.C:
			r.drain()
		case reply := <-r.flushes:
			r.drain()
			reply <- flushResult{r.decoder.takeUnreadable(), r.err}
		case l := <-r.links:
			r.decoder.files.put(l.path, &entry{known: true, target: l.target})
		case <-r.quit:
			return
		}
	}
}

// drain reads what the ring holds now and no more, so that a busy process cannot
// hold up a flush.
func (r *reader) drain() {
	const header, alignment = 8, 8
	for left := r.ring.AvailableBytes(); left > 0 && r.err == nil; {
		select {
		case <-r.quit:
			return
		default:
		}
		if r.err = r.ring.ReadInto(&r.record); r.err == nil {
			r.decoder.decode(r.record.RawSample)
			left -= header + (len(r.record.RawSample)+alignment-1)&^(alignment-1)
		}
	}
}

func (r *reader) flush() (unreadable int, err error) {
	reply := make(chan flushResult)
	r.flushes <- reply
	f := <-reply
	return f.unreadable, f.err
}

func (r *reader) stop() {
	close(r.quit)
	<-r.done
}
