package modelproxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
)

const (
	maxAnswer    = 32 << 20
	maxErrorBody = 64 << 10
	maxRetries   = 2
	maxRetryWait = 20 * time.Second
	// A shorter key is a placeholder for a service that wants none, and could be part of any word.
	minSecretLen = 8
)

var errStalled = errors.New("stalled")

// An exchange is one request to the service, and its answer.
type exchange struct {
	*Proxy
	responseState
	main     bool // part of the main conversation: it offers tools, which a request for a title does not
	reserved reservation

	ctx           context.Context // ends if the client leaves, the Proxy closes or the service stalls
	cancelRequest context.CancelCauseFunc
	release       func()
}

func (p *Proxy) newExchange(client context.Context, main bool) *exchange {
	x := &exchange{Proxy: p, main: main}
	x.responseState = newResponseState(func(e Entry) {
		if main || e.Role == ToolCall {
			p.transcript.add(e)
		}
	})
	x.ctx, x.cancelRequest = context.WithCancelCause(client)
	unhook := context.AfterFunc(p.lifetime, func() { x.cancelRequest(nil) })
	x.release = func() {
		unhook()
		x.cancelRequest(nil)
	}
	return x
}

// run sends the request and returns the response for the sandbox. It passes
// back none of the service's headers, and no byte that has not been parsed and
// had the key redacted.
func (x *exchange) run(header http.Header, body *value) *http.Response {
	if stopReason := x.begin(); stopReason != "" { // it ended while this request waited
		x.budget.settle(x.reserved, Usage{}, true)
		x.release()
		return errorResponse(http.StatusBadRequest, stopReason)
	}
	x.transcript.addResults(x.api.results(body))
	data := body.encode()
	if x.opts.OnSend != nil {
		x.opts.OnSend(data)
	}
	resp, err := x.send(header, data)
	if err == nil && resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		return x.stream(resp.Body)
	}
	defer x.release()
	if err != nil {
		return errorResponse(http.StatusBadRequest, x.abort(x.unreachable(err)))
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return x.handleErrorStatus(resp)
	}
	answer := x.readAll(resp.Body, maxAnswer)
	if x.api.unstreamed(&x.responseState, answer); !x.complete {
		return errorResponse(http.StatusBadRequest, x.abort(x.broken()))
	}
	x.conclude()
	return jsonResponse(http.StatusOK, answer.encode())
}

func (x *exchange) begin() (stopReason string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.main {
		x.record.Ended = false
	}
	return x.stopReason
}

// send posts the request, and retries briefly on status 429 or 5xx.
func (x *exchange) send(header http.Header, body []byte) (*http.Response, error) {
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "skilltest")
	for attempt := 0; ; attempt++ {
		req, err := http.NewRequestWithContext(x.ctx, http.MethodPost, x.endpoint.String(), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		req.Header = header
		watch := x.startIdleTimer()
		resp, err := x.transport.RoundTrip(req)
		watch.Stop()
		if err != nil {
			return nil, err
		}
		wait := retryWait(resp.Header.Get("Retry-After"), attempt)
		if busy := resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode >= 500; !busy || attempt == maxRetries || wait > maxRetryWait {
			return resp, nil
		}
		resp.Body.Close()
		select {
		case <-time.After(wait):
		case <-x.ctx.Done():
			return nil, x.ctx.Err()
		}
	}
}

func retryWait(after string, attempt int) time.Duration {
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(after); err == nil {
		return time.Until(at)
	}
	return time.Second << attempt
}

// startIdleTimer returns a timer that cancels the request unless it is stopped
// in time. It runs only while waiting for the service, so a slow client does
// not count as a stall.
func (x *exchange) startIdleTimer() *time.Timer {
	return time.AfterFunc(x.opts.IdleTimeout, func() { x.cancelRequest(errStalled) })
}

type idleReader struct {
	x    *exchange
	body io.Reader
}

func (w idleReader) Read(p []byte) (int, error) {
	defer w.x.startIdleTimer().Stop()
	return w.body.Read(p)
}

// readAll parses a response body and redacts the key from it. It returns nil if
// the body is not a JSON object.
func (x *exchange) readAll(body io.Reader, limit int64) *value {
	data, _ := io.ReadAll(io.LimitReader(idleReader{x, body}, limit))
	v, err := parse(data)
	if err != nil {
		return nil
	}
	v.rewrite(x.redactKey)
	return v
}

func (p *Proxy) redactKey(s string) string {
	if len(p.opts.Key) < minSecretLen {
		return s
	}
	// After a stray backslash its first letter is read as an escape, and would be written back as one.
	return strings.ReplaceAll(strings.ReplaceAll(s, p.opts.Key, "[key]"), p.opts.Key[1:], "[key]")
}

// handleErrorStatus returns the sandbox's response for a status other than 200.
// No tokens are charged.
func (x *exchange) handleErrorStatus(resp *http.Response) *http.Response {
	body := x.readAll(resp.Body, maxErrorBody)
	f := x.statusFault(resp.StatusCode, body)
	defer x.budget.settle(x.reserved, Usage{}, true)
	switch resp.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		// Agents read these, and try again with a shorter history or fewer features.
		if body != nil {
			x.mu.Lock()
			defer x.mu.Unlock()
			if x.main {
				x.rejected = f
			}
			return jsonResponse(resp.StatusCode, body.encode())
		}
	}
	x.fail(f)
	return errorResponse(http.StatusBadRequest, stopMessage(f))
}

// conclude records a complete response and settles its reservation.
func (x *exchange) conclude() {
	if x.truncated && x.reserved.clamped {
		x.stopAt(x.budget.tokenCap())
	}
	x.mu.Lock()
	if x.main {
		x.record.Ended, x.rejected = len(x.calls) == 0 && !x.truncated, nil
	}
	x.mu.Unlock()
	x.budget.settle(x.reserved, x.usage, x.usage != Usage{})
}

// abort settles the reservation of a response that will not complete, and
// returns the message for the sandbox. It records f as the cause, unless the
// service stalled or the client disconnected.
func (x *exchange) abort(f *fault.Error) string {
	defer x.budget.settle(x.reserved, x.usage, false)
	if cause := context.Cause(x.ctx); errors.Is(cause, errStalled) {
		f = x.stalled()
	} else if cause != nil || x.lifetime.Err() != nil {
		return "the request was abandoned"
	}
	x.fail(f)
	return stopMessage(f)
}
