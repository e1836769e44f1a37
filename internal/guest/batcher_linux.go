package guest

import (
	"sync"
	"time"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/probes"
)

const (
	batchBytes = 64 << 10
	batchDelay = 10 * time.Millisecond // bounds the evidence that is lost if the guest is killed
	itemBytes  = 64                    // about what an item takes besides its text
)

// A replyBatcher collects a step's events, output and changes into batches for
// the host. If the host falls behind, it blocks the step and drops nothing.
type replyBatcher struct {
	conn *wire.Conn[wire.Reply, wire.Request]
	step int

	mu    sync.Mutex
	batch wire.Reply
	size  int
	err   error // the first failure to send
}

func (o *replyBatcher) event(e probes.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	size := len(e.Path) + len(e.Real) + len(e.To) // the probe keeps an event far below a frame
	for _, arg := range e.Args {
		size += len(arg) + 1
	}
	o.batch.Events = append(o.batch.Events, e)
	o.added(size)
}

func (o *replyBatcher) stdout(text []byte) { o.output(&o.batch.Stdout, text) }
func (o *replyBatcher) stderr(text []byte) { o.output(&o.batch.Stderr, text) }

func (o *replyBatcher) output(stream *string, text []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	*stream += string(text)
	o.added(len(text))
}

func (o *replyBatcher) change(c wire.Change) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.batch.Change = append(o.batch.Change, c)
	o.added(len(c.Path) + len(c.Text))
}

func (o *replyBatcher) added(size int) {
	if o.size == 0 {
		time.AfterFunc(batchDelay, func() { _ = o.flush() }) // the last flush reports it
	}
	if o.size += size + itemBytes; o.size >= batchBytes {
		o.send()
	}
}

// flush sends what is waiting, and fails if any batch was not sent. If nothing
// is added after it, the batcher does not use the connection again.
func (o *replyBatcher) flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size > 0 {
		o.send()
	}
	return o.err
}

func (o *replyBatcher) send() {
	o.batch.Step = o.step
	if err := o.conn.Send(o.batch); o.err == nil {
		o.err = err
	}
	o.batch, o.size = wire.Reply{Events: o.batch.Events[:0]}, 0
}
