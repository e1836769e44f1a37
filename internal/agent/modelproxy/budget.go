package modelproxy

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

const (
	bytesPerToken = 4      // in ordinary text
	minOutput     = 256    // tokens, below which an answer is not worth asking for
	defaultOutput = 32_000 // tokens, for a request that names no limit
	maxInFlight   = 8
)

// A budget enforces the caps on turns and tokens. Each request reserves its
// worst-case cost until it is settled, so concurrent requests cannot exceed a
// cap.
type budget struct {
	turns, tokens int

	mu       sync.Mutex
	usage    Usage // as reported by the service
	spent    int   // usage, plus the full reservation of each request whose cost is unknown
	reserved int
	inFlight int
	settled  chan struct{} // closed and replaced at each settlement
}

// A reservation is the share of the budget that one request holds.
type reservation struct {
	size    int  // the request's length in bytes, an upper bound on its input tokens
	output  int  // the most tokens that it may ask for
	clamped bool // output is less than the request asked for
}

// A capError names the cap that was reached, and the flag that raises it.
type capError string

func (e capError) Error() string { return string(e) }

func (b *budget) tokenCap() capError {
	return capError(fmt.Sprintf("the cap of %d tokens was reached; raise it with --max-tokens", b.tokens))
}

var errBudgetReserved = errors.New("other requests hold what is left")

// reserve waits until there is room for a request, or fails with a capError if there never will be.
func (b *budget) reserve(ctx context.Context, size, output int) (reservation, error) {
	for {
		b.mu.Lock()
		g, err := b.take(size, output)
		settled := b.settled
		b.mu.Unlock()
		if !errors.Is(err, errBudgetReserved) {
			return g, err
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return reservation{}, ctx.Err()
		}
	}
}

func (b *budget) take(size, output int) (reservation, error) {
	left := b.tokens - b.spent - b.reserved
	if b.inFlight > 0 && (b.inFlight >= maxInFlight || b.usage.Turns >= b.turns || size+output > left) {
		return reservation{}, errBudgetReserved
	}
	if b.usage.Turns >= b.turns {
		return reservation{}, capError(fmt.Sprintf("the cap of %d turns was reached; raise it with --max-turns", b.turns))
	}
	room := left - size/bytesPerToken
	if room < min(output, minOutput) {
		return reservation{}, b.tokenCap()
	}
	g := reservation{size: size, output: min(output, room), clamped: room < output}
	b.usage.Turns++
	b.inFlight++
	b.reserved += g.size + g.output
	return g, nil
}

// settle releases a reservation and records the usage. Unless used is final,
// the request is charged its full reservation.
func (b *budget) settle(g reservation, used Usage, final bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.usage.InputTokens += used.InputTokens
	b.usage.CachedTokens += used.CachedTokens
	b.usage.OutputTokens += used.OutputTokens
	input, output := used.InputTokens+used.CachedTokens, used.OutputTokens
	if !final {
		output = max(output, g.output)
		if input == 0 {
			input = g.size
		}
	}
	b.spent += input + output
	b.reserved -= g.size + g.output
	b.inFlight--
	close(b.settled)
	b.settled = make(chan struct{})
}

func (b *budget) used() Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.usage
}
