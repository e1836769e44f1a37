package modelproxy

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
)

const maxEvent = 8 << 20

// stream returns a response that forwards the service's server-sent events one
// at a time.
func (x *exchange) stream(body io.ReadCloser) *http.Response {
	out, in := io.Pipe()
	// A client that has stopped reading must not hold up Close.
	unhook := context.AfterFunc(x.lifetime, func() { in.Close() })
	x.inFlight.Go(func() {
		defer unhook()
		defer in.Close()
		last := x.copyEvents(in, io.LimitReader(idleReader{x, body}, maxAnswer))
		body.Close()
		x.release()
		_ = writeEvent(in, last)
	})
	return &http.Response{
		StatusCode:    http.StatusOK,
		Header:        http.Header{"Content-Type": {"text/event-stream"}, "Cache-Control": {"no-cache"}},
		ContentLength: -1,
		Body:          cancelOnClose{out, x},
	}
}

// A cancelOnClose is a response body that cancels the upstream request when it
// is closed.
type cancelOnClose struct {
	*io.PipeReader
	x *exchange
}

func (h cancelOnClose) Close() error {
	h.x.cancelRequest(nil)
	return h.PipeReader.Close()
}

// copyEvents parses each event before forwarding it. It settles the exchange
// and returns the last event unsent, so that the transcript is complete before
// the agent can exit.
func (x *exchange) copyEvents(to io.Writer, from io.Reader) (last *value) {
	for data := range events(from) {
		event, err := parse(data)
		if err != nil {
			break // what cannot be read here might be a tool's call to the agent
		}
		event.rewrite(x.redactKey)
		x.api.event(&x.responseState, event)
		if x.complete {
			x.conclude()
			return event
		}
		if x.failed != nil || writeEvent(to, event) != nil {
			break
		}
	}
	return x.api.failure(errorBody(x.abort(x.broken())))
}

// writeEvent writes one server-sent event. The event's name is taken from its
// "type" field, so the agent interprets it as the Proxy did.
func writeEvent(to io.Writer, event *value) error {
	name := strings.NewReplacer("\r", "", "\n", "").Replace(event.str("type"))
	_, err := fmt.Fprintf(to, "event: %s\ndata: %s\n\n", name, event.encode())
	return err
}

// events yields the data of each whole server-sent event. It ends at an error, or at an event that is too large.
func events(from io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		lines := bufio.NewScanner(from)
		lines.Buffer(nil, maxEvent)
		var data []byte
		for len(data) <= maxEvent && lines.Scan() {
			if rest, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
				data = append(append(data, rest...), '\n')
			} else if len(lines.Bytes()) == 0 {
				if len(bytes.TrimSpace(data)) > 0 && !yield(data) {
					return
				}
				data = nil
			}
		}
	}
}
