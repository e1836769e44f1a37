package guest

import (
	"sync"
	"time"

	"github.com/skilltest/skilltest/internal/wire"
	"github.com/skilltest/skilltest/probes"
)

const (
	batchBytes = 64 << 10
	batchDelay = 10 * time.Millisecond // the most that dies with the guest
	itemBytes  = 64                    // about what an item takes besides its text
	argsBytes  = wire.MaxFrame / 2     // the most for one event's arguments
)

// An outbox gathers a step's evidence into batches. When the host falls behind
// it blocks, and so slows the step down, rather than drop anything.
type outbox struct {
	conn *wire.Conn[wire.Reply, wire.Request]
	step int

	mu    sync.Mutex
	batch wire.Reply
	size  int
	lost  int
}

func (o *outbox) event(e probes.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	size := 0
	for i, arg := range e.Args {
		if size += len(arg); size > argsBytes || i == wire.MaxList {
			e.Args = e.Args[:i]
			o.lost++
			break
		}
	}
	o.batch.Events = append(o.batch.Events, e)
	o.added(size + len(e.Args) + len(e.Path) + len(e.Real) + len(e.To))
}

func (o *outbox) stdout(text []byte) { o.output(&o.batch.Stdout, text) }
func (o *outbox) stderr(text []byte) { o.output(&o.batch.Stderr, text) }

func (o *outbox) output(stream *string, text []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	*stream += string(text)
	o.added(len(text))
}

func (o *outbox) change(c wire.Change) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.batch.Change = append(o.batch.Change, c)
	o.added(len(c.Path))
}

func (o *outbox) lostEvents() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.lost
}

func (o *outbox) added(size int) {
	if o.size == 0 {
		time.AfterFunc(batchDelay, o.flush)
	}
	if o.size += size + itemBytes; o.size >= batchBytes {
		o.send()
	}
}

// flush sends what is waiting. If nothing is added after it, the outbox does
// not use the connection again.
func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size > 0 {
		o.send()
	}
}

func (o *outbox) send() {
	o.batch.Step = o.step
	if o.conn.Send(o.batch) != nil {
		o.lost += len(o.batch.Events)
	}
	o.batch, o.size = wire.Reply{Events: o.batch.Events[:0]}, 0
}
