package modelproxy

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/fault"
)

const (
	maxRequest  = 8 << 20
	maxRefusals = 20
)

// A Proxy stands between one run and the model. It is safe for concurrent use.
type Proxy struct {
	opts       Options
	api        api
	filter     rule
	endpoint   *url.URL
	standIn    string
	transport  *http.Transport
	budget     budget
	transcript transcript

	life   context.Context
	cancel context.CancelFunc
	busy   sync.WaitGroup

	mu       sync.Mutex
	record   Conversation // without what budget and transcript keep
	rejected *fault.Error // why the service turned down the last request, if it did
	over     string       // what the sandbox is told once the run should end
}

// New returns a Relay, which must be closed. With Options that FromEnv would
// have refused, it is done at once and its Conversation has the Fault.
func New(opts Options) *Proxy {
	opts.IdleTimeout = cmp.Or(opts.IdleTimeout, DefaultIdleTimeout)
	api := opts.Dialect.api()
	r := &Proxy{
		opts: opts, api: api, filter: api.request(),
		standIn: api.keyPrefix + rand.Text() + rand.Text(),
		// A bare transport follows no redirect and reads no proxy from the environment.
		transport:  &http.Transport{ForceAttemptHTTP2: true, MaxResponseHeaderBytes: maxErrorBody},
		budget:     budget{turns: cmp.Or(opts.Turns, DefaultTurns), tokens: cmp.Or(opts.Tokens, DefaultTokens), settled: make(chan struct{})},
		transcript: transcript{onEntry: opts.OnEntry, calls: map[string]call{}},
		record:     Conversation{Model: opts.Model},
	}
	r.life, r.cancel = context.WithCancel(context.Background())
	var err *fault.Error
	if r.endpoint, err = opts.endpoint(); err != nil {
		r.fail(err)
	}
	return r
}

// BaseURL is what the agent is given in place of its vendor's.
func (r *Proxy) BaseURL() string { return "http://" + Host + r.api.base }

// PlaceholderKey is what the agent is given in place of the key. Only this Relay accepts it.
func (r *Proxy) PlaceholderKey() string { return r.standIn }

// Conversation returns what has passed so far.
func (r *Proxy) Conversation() Conversation {
	r.mu.Lock()
	c := r.record
	c.Refused = slices.Clone(c.Refused)
	if c.Fault == nil && r.rejected != nil {
		c.Fault = r.rejected
	}
	r.mu.Unlock()
	c.Ended = c.Ended && c.Fault == nil && c.Capped == ""
	c.Entries, c.Cut = r.transcript.read()
	c.Usage = r.budget.used()
	return c
}

// Close abandons the requests in flight. No callback is made after it returns.
func (r *Proxy) Close() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.busy.Wait()
	r.transport.CloseIdleConnections()
}

// Answer answers a request as a server read it, with RequestURI as it was sent.
// The caller must close the body of the response.
func (r *Proxy) Answer(req *http.Request) *http.Response {
	if over := r.enter(); over != "" {
		return errorResponse(http.StatusBadRequest, over)
	}
	defer r.busy.Done()

	// The target is compared as text, and no part of it is passed on.
	target := strings.TrimSuffix(req.RequestURI, "?beta=true")
	switch {
	case req.Host != Host && req.Host != Host+":80" && req.Host != Host+":443":
		return r.refuse(http.StatusMisdirectedRequest, "a request for another host")
	case isGreeting(req):
		return errorResponse(http.StatusNotFound, "there is only the model here")
	case req.Method != http.MethodPost || target != r.api.path && target != r.api.countPath:
		return r.refuse(http.StatusNotFound, "a request for another path than the model's")
	case !r.hasStandIn(req.Header):
		return r.refuse(http.StatusUnauthorized, "a request without this run's key")
	}
	data, err := io.ReadAll(io.LimitReader(req.Body, maxRequest+1))
	if err != nil || len(data) > maxRequest {
		return r.refuse(http.StatusRequestEntityTooLarge, "a body that is too large or not whole")
	}
	body, err := parse(data)
	if err == nil {
		err = r.filter(body)
	}
	if err != nil {
		return r.refuse(http.StatusBadRequest, err.Error())
	}
	if target == r.api.countPath {
		return jsonResponse(http.StatusOK, fmt.Appendf(nil, `{"input_tokens":%d}`, len(data)/bytesPerToken))
	}
	return r.pass(req, body)
}

// isGreeting reports whether req is one with which an agent looks around as it starts, and can do without.
func isGreeting(req *http.Request) bool {
	return req.Method == http.MethodHead && (req.RequestURI == "/" || req.RequestURI == "/api/hello") ||
		req.Method == http.MethodGet && req.URL.Path == "/v1/models"
}

func (r *Proxy) hasStandIn(header http.Header) bool {
	key := cmp.Or(header.Get("X-Api-Key"), strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	return subtle.ConstantTimeCompare([]byte(key), []byte(r.standIn)) == 1
}

// pass sends on a request that has been filtered, if the budget allows.
func (r *Proxy) pass(req *http.Request, body *value) *http.Response {
	x := r.newExchange(req.Context(), r.api.offersTools(body))
	body.set("model", text(r.opts.Model))
	var err error
	x.grant, err = r.budget.reserve(x.ctx, len(body.encode()), cmp.Or(body.count(r.api.limit), usualOutput))
	if err != nil {
		x.release()
		if reached, ok := errors.AsType[capError](err); ok {
			r.stopAt(reached)
		}
		return errorResponse(http.StatusBadRequest, err.Error())
	}
	body.set(r.api.limit, number(x.grant.output))
	r.api.finish(body, x.grant.output)
	return x.run(r.api.header(req.Header, r.opts.Key), body)
}

// enter counts a request as under way, or else returns why no more are taken.
func (r *Proxy) enter() (over string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life.Err() != nil {
		return "the run has ended"
	}
	if r.over == "" {
		r.busy.Add(1)
	}
	return r.over
}

func (r *Proxy) refuse(status int, what string) *http.Response {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.record.Refused) < maxRefusals && !slices.Contains(r.record.Refused, what) {
		r.record.Refused = append(r.record.Refused, what)
	}
	return errorResponse(status, "refused "+what)
}

func (r *Proxy) fail(f *fault.Error) { r.end(stopped(f), func() { r.record.Fault = f }) }

func (r *Proxy) stopAt(reached capError) {
	r.end(string(reached), func() { r.record.Capped = string(reached) })
}

// end notes the first reason for which the run should end.
func (r *Proxy) end(message string, note func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.over == "" {
		r.over = message
		note()
	}
}

func errorResponse(status int, message string) *http.Response {
	return jsonResponse(status, errorBody(message).encode())
}

// jsonResponse tells the agent not to retry: the Relay has done so already where that could help.
func jsonResponse(status int, body []byte) *http.Response {
	return &http.Response{
		StatusCode:    status,
		Header:        http.Header{"Content-Type": {"application/json"}, "X-Should-Retry": {"false"}},
		ContentLength: int64(len(body)),
		Body:          io.NopCloser(bytes.NewReader(body)),
	}
}
