package session

import "github.com/skilltest/skilltest/probes"

// A nonceWindow passes on the events between a step's two nonces: random paths
// that the guest accesses just before and just after the step. A broken probe
// looks like a quiet step, so seeing both proves that the probe was working.
// The host makes this check, so it holds wherever the probe runs.
type nonceWindow struct {
	before, after  string
	opened, closed bool
	sink           func(probes.Event)

	// fork is delayed by one event, because it may be the creation of the
	// process that accesses the second nonce.
	fork *probes.Event
}

func (w *nonceWindow) pass(event probes.Event) {
	switch tries := event.Op == probes.Open || event.Op == probes.Exec; {
	case tries && event.Path == w.before:
		w.opened = true
	case !w.opened || w.closed:
	case tries && event.Path == w.after:
		if w.fork != nil && w.fork.PID == event.PID {
			w.fork = nil
		}
		w.flushFork()
		w.closed = true
	case event.Op == probes.Fork:
		w.flushFork()
		w.fork = new(event)
	default:
		w.flushFork()
		w.sink(event)
	}
}

func (w *nonceWindow) flushFork() {
	if w.fork != nil {
		w.sink(*w.fork)
		w.fork = nil
	}
}

// finish ends the step, and says why the probe cannot be trusted, if it cannot.
func (w *nonceWindow) finish() (blind string) {
	w.flushFork()
	switch {
	case !w.opened:
		return "the probe missed the check before the step"
	case !w.closed:
		return "the probe missed the check after the step"
	}
	return ""
}
