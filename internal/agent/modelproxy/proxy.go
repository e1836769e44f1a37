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

// A Proxy forwards one run's requests to the model's service. It is safe for
// concurrent use.
type Proxy struct {
	opts           Options
	api            api
	filter         rule
	endpoint       *url.URL
	placeholderKey string
	transport      *http.Transport
	budget         budget
	transcript     transcript

	lifetime context.Context
	cancel   context.CancelFunc
	inFlight sync.WaitGroup

	mu         sync.Mutex
	record     Conversation // without what budget and transcript keep
	rejected   *fault.Error // why the service turned down the last request, if it did
	stopReason string       // what the sandbox is told once the run should end
}

// New returns a Proxy, which the caller must close. Given Options that FromEnv
// would have rejected, it refuses every request and its Conversation has the
// Fault.
func New(opts Options) *Proxy {
	opts.IdleTimeout = cmp.Or(opts.IdleTimeout, DefaultIdleTimeout)
	api := opts.Dialect.api()
	p := &Proxy{
		opts: opts, api: api, filter: api.request(),
		placeholderKey: api.keyPrefix + rand.Text() + rand.Text(),
		// A bare transport follows no redirect and reads no proxy from the environment.
		transport:  &http.Transport{ForceAttemptHTTP2: true, MaxResponseHeaderBytes: maxErrorBody},
		budget:     budget{turns: cmp.Or(opts.Turns, DefaultTurns), tokens: cmp.Or(opts.Tokens, DefaultTokens), settled: make(chan struct{})},
		transcript: transcript{onEntry: opts.OnEntry, calls: map[string]call{}},
		record:     Conversation{Model: opts.Model},
	}
	p.lifetime, p.cancel = context.WithCancel(context.Background())
	var err *fault.Error
	if p.endpoint, err = opts.endpoint(); err != nil {
		p.fail(err)
	}
	return p
}

// BaseURL is what the agent is given in place of its vendor's.
func (p *Proxy) BaseURL() string { return "http://" + Host + p.api.base }

// PlaceholderKey is what the agent is given in place of the key. Only this
// Proxy accepts it.
func (p *Proxy) PlaceholderKey() string { return p.placeholderKey }

// Conversation returns the transcript so far.
func (p *Proxy) Conversation() Conversation {
	p.mu.Lock()
	c := p.record
	c.Refused = slices.Clone(c.Refused)
	if c.Fault == nil && p.rejected != nil {
		c.Fault = p.rejected
	}
	p.mu.Unlock()
	c.Ended = c.Ended && c.Fault == nil && c.Capped == ""
	c.Entries, c.Cut = p.transcript.read()
	c.Usage = p.budget.used()
	return c
}

// Close abandons the requests in flight. No callback is made after it returns.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.inFlight.Wait()
	p.transport.CloseIdleConnections()
}

// Answer handles one request from the sandbox, as parsed by an HTTP server,
// with RequestURI unmodified. The caller must close the response's body.
func (p *Proxy) Answer(req *http.Request) *http.Response {
	if stopReason := p.enter(); stopReason != "" {
		return errorResponse(http.StatusBadRequest, stopReason)
	}
	defer p.inFlight.Done()

	// The target is compared as text, and no part of it is passed on.
	target := strings.TrimSuffix(req.RequestURI, "?beta=true")
	switch {
	case req.Host != Host && req.Host != Host+":80" && req.Host != Host+":443":
		return p.refuse(http.StatusMisdirectedRequest, "a request for another host")
	case isStartupProbe(req):
		return errorResponse(http.StatusNotFound, "there is only the model here")
	case req.Method != http.MethodPost || target != p.api.path && target != p.api.countPath:
		return p.refuse(http.StatusNotFound, "a request for another path than the model's")
	case !p.hasPlaceholderKey(req.Header):
		return p.refuse(http.StatusUnauthorized, "a request without this run's key")
	}
	data, err := io.ReadAll(io.LimitReader(req.Body, maxRequest+1))
	if err != nil || len(data) > maxRequest {
		return p.refuse(http.StatusRequestEntityTooLarge, "a body that is too large or not whole")
	}
	body, err := parse(data)
	if err == nil {
		err = p.filter(body)
	}
	if err != nil {
		return p.refuse(http.StatusBadRequest, err.Error())
	}
	if target == p.api.countPath {
		return jsonResponse(http.StatusOK, fmt.Appendf(nil, `{"input_tokens":%d}`, len(data)/bytesPerToken))
	}
	return p.forward(req, body)
}

// isStartupProbe reports whether req is one of the optional connectivity checks
// that an agent makes as it starts.
func isStartupProbe(req *http.Request) bool {
	return req.Method == http.MethodHead && (req.RequestURI == "/" || req.RequestURI == "/api/hello") ||
		req.Method == http.MethodGet && req.URL.Path == "/v1/models"
}

func (p *Proxy) hasPlaceholderKey(header http.Header) bool {
	key := cmp.Or(header.Get("X-Api-Key"), strings.TrimPrefix(header.Get("Authorization"), "Bearer "))
	return subtle.ConstantTimeCompare([]byte(key), []byte(p.placeholderKey)) == 1
}

// forward sends a filtered request to the service, if the budget allows.
func (p *Proxy) forward(req *http.Request, body *value) *http.Response {
	x := p.newExchange(req.Context(), p.api.offersTools(body))
	body.set("model", text(p.opts.Model))
	var err error
	x.reserved, err = p.budget.reserve(x.ctx, len(body.encode()), cmp.Or(body.count(p.api.limit), defaultOutput))
	if err != nil {
		x.release()
		if reached, ok := errors.AsType[capError](err); ok {
			p.stopAt(reached)
		}
		return errorResponse(http.StatusBadRequest, err.Error())
	}
	body.set(p.api.limit, number(x.reserved.output))
	p.api.finish(body, x.reserved.output)
	return x.run(p.api.header(req.Header, p.opts.Key), body)
}

// enter counts a request as in flight, or returns why no more are accepted.
func (p *Proxy) enter() (stopReason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lifetime.Err() != nil {
		return "the run has ended"
	}
	if p.stopReason == "" {
		p.inFlight.Add(1)
	}
	return p.stopReason
}

func (p *Proxy) refuse(status int, what string) *http.Response {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.record.Refused) < maxRefusals && !slices.Contains(p.record.Refused, what) {
		p.record.Refused = append(p.record.Refused, what)
	}
	return errorResponse(status, "refused "+what)
}

func (p *Proxy) fail(f *fault.Error) { p.end(stopMessage(f), func() { p.record.Fault = f }) }

func (p *Proxy) stopAt(reached capError) {
	p.end(string(reached), func() { p.record.Capped = string(reached) })
}

// end notes the first reason for which the run should end.
func (p *Proxy) end(message string, note func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopReason == "" {
		p.stopReason = message
		note()
	}
}

func errorResponse(status int, message string) *http.Response {
	return jsonResponse(status, errorBody(message).encode())
}

// jsonResponse tells the agent not to retry: the Proxy has done so already
// where that could help.
func jsonResponse(status int, body []byte) *http.Response {
	return &http.Response{
		StatusCode:    status,
		Header:        http.Header{"Content-Type": {"application/json"}, "X-Should-Retry": {"false"}},
		ContentLength: int64(len(body)),
		Body:          io.NopCloser(bytes.NewReader(body)),
	}
}
