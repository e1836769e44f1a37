// Package modeltest is a model's service that follows a script. It listens on
// loopback and speaks either dialect well enough for the vendors' own agents.
package modeltest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/skilltest/skilltest/internal/agent/modelproxy"
)

// Key is the only key that a Server accepts.
const Key = "scripted-key-7c41e09b52d6"

// What a Server says that each answer cost.
const (
	InputTokens  = 100
	CachedTokens = 40
	OutputTokens = 20
)

// A Turn is one answer of the model.
type Turn struct {
	Text string
	// Tool is called, after any Text, with Input: JSON, or plain text if the
	// agent offers the tool as a custom one, as Codex does exec.
	Tool, Input string
	// From makes the Turn out of the last tool result.
	From func(result string) Turn

	Status int  // fail with it, and echo the key as a careless service would
	Stall  bool // fall silent in mid-stream
	Cut    bool // hang up in mid-stream
}

// Say returns a Turn that ends the task.
func Say(text string) Turn { return Turn{Text: text} }

// Call returns a Turn that calls a tool.
func Call(tool, input string) Turn { return Turn{Tool: tool, Input: input} }

// A Request is one that a Server got.
type Request struct {
	Method, Target string
	Header         http.Header
	Body           []byte
}

// A Server answers each request that offers tools with the next Turn. Past the
// end of its script it says "Done.", unless the last Turn fails: that repeats.
type Server struct {
	URL string // for SKILLTEST_AGENT_URL

	dialect modelproxy.Dialect
	closing chan struct{}

	mu       sync.Mutex
	script   []Turn
	requests []Request
}

// New starts a Server that lasts as long as the test.
func New(tb testing.TB, dialect modelproxy.Dialect, script ...Turn) *Server {
	tb.Helper()
	s := &Server{dialect: dialect, script: script, closing: make(chan struct{})}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	tb.Cleanup(func() {
		close(s.closing)
		listener.Close()
	})
	s.URL = listener.URL
	return s
}

// Options are those of a proxy that forwards to s.
func (s *Server) Options() modelproxy.Options {
	return modelproxy.Options{Dialect: s.dialect, URL: s.URL, Key: Key, Model: "pinned"}
}

// Requests returns all that s has got, refused or not.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	s.requests = append(s.requests, Request{r.Method, r.RequestURI, r.Header, body})
	n := len(s.requests)
	s.mu.Unlock()

	key, want, path, answer := r.Header.Get("X-Api-Key"), Key, "/v1/messages", messages
	if s.dialect == modelproxy.OpenAI {
		key, want, path, answer = r.Header.Get("Authorization"), "Bearer "+Key, "/v1/responses", responses
	}
	w.Header().Set("Content-Type", "application/json")
	var q modelRequest
	switch {
	case key != want:
		fail(w, http.StatusUnauthorized, key)
	case r.Method == http.MethodPost && r.URL.Path == "/v1/messages/count_tokens":
		fmt.Fprintf(w, `{"input_tokens":%d}`, InputTokens)
	case r.Method != http.MethodPost || r.URL.Path != path:
		fail(w, http.StatusNotFound, key)
	case json.Unmarshal(body, &q) != nil || q.Model == "":
		fail(w, http.StatusBadRequest, key)
	default:
		turn := s.next(q)
		if turn.Status != 0 {
			fail(w, turn.Status, key)
			return
		}
		whole, events := answer(n, q, turn)
		if q.Stream {
			s.stream(w, r, turn, events)
		} else if s.injectFault(r, turn) {
			_, _ = io.WriteString(w, whole)
		}
	}
}

func (s *Server) next(q modelRequest) Turn {
	if len(q.tools()) == 0 {
		return Say("OK") // a title, a summary or the like
	}
	turn := Say("Done.")
	s.mu.Lock()
	if len(s.script) > 0 {
		turn = s.script[0]
		if fails := turn.Status != 0 || turn.Stall || turn.Cut; !fails || len(s.script) > 1 {
			s.script = s.script[1:]
		}
	}
	s.mu.Unlock()
	for turn.From != nil {
		turn = turn.From(q.lastResult())
	}
	return turn
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request, turn Turn, events []event) {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	for i, e := range events {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q,\"sequence_number\":%d%s}\n\n", e.name, e.name, i, e.fields)
		_ = http.NewResponseController(w).Flush()
		if i == 1 && !s.injectFault(r, turn) {
			return
		}
	}
}

// injectFault simulates the turn's stall or disconnection, and reports whether
// to continue.
func (s *Server) injectFault(r *http.Request, turn Turn) bool {
	if turn.Cut {
		panic(http.ErrAbortHandler)
	}
	if turn.Stall {
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
	}
	return !turn.Stall
}

func fail(w http.ResponseWriter, status int, key string) {
	kind := map[int]string{400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 404: "not_found_error", 429: "rate_limit_error"}[status]
	if kind == "" {
		kind = "api_error"
	}
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, quote(http.StatusText(status)+" for key "+key))
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

// A modelRequest holds the fields of a request that a script needs, in either
// dialect.
type modelRequest struct {
	Model           string
	Stream          bool
	Tools           []part
	Messages, Input parts
}

// A part is a message, a block, an item or a tool.
type part struct {
	Type, Name, Text string
	Tools            []part
	Content, Output  parts
}

// parts may be written as a string, which stands for one part of text.
type parts []part

func (p *parts) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		*p = parts{{}}
		return json.Unmarshal(data, &(*p)[0].Text)
	}
	return json.Unmarshal(data, (*[]part)(p))
}

func (p parts) text() (text string) {
	for _, each := range p {
		text += each.Text
	}
	return text
}

func (q modelRequest) tools() []part {
	tools := slices.Clone(q.Tools)
	for _, item := range q.Input {
		tools = append(tools, item.Tools...)
	}
	return tools
}

func (q modelRequest) lastResult() (result string) {
	for _, message := range q.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				result = block.Content.text()
			}
		}
	}
	for _, item := range q.Input {
		if item.Output != nil {
			result = item.Output.text()
		}
	}
	return result
}
