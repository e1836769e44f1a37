package modelproxy_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/agent/modelproxy/modeltest"
	"github.com/skilltest/skilltest/internal/fault"
)

func (a agent) wantFault(code fault.Code) {
	a.t.Helper()
	c := a.Conversation()
	if c.Fault == nil || fault.From(c.Fault).Code != code || fault.From(c.Fault).Hint == "" || c.Ended {
		a.t.Fatalf("want %s, got %+v", code, c)
	}
	a.t.Log(c.Fault)
}

func TestFaults(t *testing.T) {
	inBoth(t, func(t *testing.T, dialect modelproxy.Dialect) {
		t.Helper()
		for _, test := range []struct {
			turn     modeltest.Turn
			code     fault.Code
			requests int
		}{
			{modeltest.Turn{Status: 401}, fault.ModelAuth, 1},
			{modeltest.Turn{Status: 403}, fault.ModelAuth, 1},
			{modeltest.Turn{Status: 404}, fault.ModelRejected, 1},
			{modeltest.Turn{Status: 429}, fault.ModelRateLimit, 3},
			{modeltest.Turn{Status: 529}, fault.ModelUnavailable, 3},
			{modeltest.Turn{Stall: true}, fault.ModelStalled, 1},
			{modeltest.Turn{Cut: true}, fault.ModelCut, 1},
		} {
			server := modeltest.New(t, dialect, test.turn)
			opts := server.Options()
			if test.turn.Stall {
				opts.IdleTimeout = 300 * time.Millisecond
			}
			a := newAgent(t, opts)
			_, first := a.do(a.turn(true))
			a.wantFault(test.code)
			status, _ := a.do(a.turn(true))
			if got := len(server.Requests()); !a.isDone() || got > test.requests || got < test.requests && !test.turn.Stall ||
				status != http.StatusBadRequest || !strings.Contains(first, string(test.code)) {
				t.Errorf("%s: %d requests; answered %s, then %d", test.code, got, first, status)
			}
		}
	})
}

func TestPassingTroubleIsNoFault(t *testing.T) {
	a := newAgent(t, modeltest.New(t, modelproxy.Anthropic, modeltest.Turn{Status: 400}, modeltest.Turn{Status: 429}, modeltest.Say("Done.")).Options())
	a.do(a.turn(true))
	a.wantFault(fault.ModelRejected) // if the agent were to give up here
	a.do(a.turn(true))
	if c := a.Conversation(); c.Fault != nil || !c.Ended || a.isDone() {
		t.Errorf("got %+v", c)
	}
}

func TestLongRetryAfterIsNotAwaited(t *testing.T) {
	var requests atomic.Int32
	a := newAgent(t, service(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.Header().Set("Retry-After", "21")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	a.do(a.turn(true))
	if a.wantFault(fault.ModelRateLimit); requests.Load() != 1 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	other := modeltest.New(t, modelproxy.Anthropic)
	a := newAgent(t, service(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+"/v1/messages", http.StatusTemporaryRedirect)
	}))
	a.do(a.turn(true))
	if a.wantFault(fault.ModelRejected); len(other.Requests()) > 0 {
		t.Error("the key went to another server")
	}
}

func TestUnreachable(t *testing.T) {
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	a := newAgent(t, modelproxy.Options{Dialect: modelproxy.OpenAI, URL: untrusted.URL, Key: modeltest.Key})
	a.do(a.turn(true))
	a.wantFault(fault.ModelUnreachable)
}

func (a agent) together(n int) {
	var all sync.WaitGroup
	for range n {
		req := a.turn(true)
		all.Go(func() { a.do(req) })
	}
	all.Wait()
}

func TestTurnCapHoldsForRequestsMadeTogether(t *testing.T) {
	server := modeltest.New(t, modelproxy.OpenAI)
	opts := server.Options()
	opts.Turns = 3
	a := newAgent(t, opts)
	a.together(20)
	if c := a.Conversation(); len(server.Requests()) != 3 || !strings.Contains(c.Capped, "3 turns") || c.Ended || !a.isDone() {
		t.Errorf("%d requests, %+v", len(server.Requests()), c)
	}
}

func TestTokenCapHoldsForRequestsMadeTogether(t *testing.T) {
	var billed atomic.Int64
	opts := service(t, func(w http.ResponseWriter, r *http.Request) { // it writes all that it may
		var asked struct {
			Max json.Number `json:"max_tokens"`
		}
		_ = json.NewDecoder(r.Body).Decode(&asked)
		n, _ := asked.Max.Int64()
		billed.Add(n)
		time.Sleep(20 * time.Millisecond) // so that requests overlap
		_, _ = io.WriteString(w, `{"type":"message","stop_reason":"max_tokens","usage":{"output_tokens":`+asked.Max.String()+`}}`)
	})
	opts.Tokens = 3500
	a := newAgent(t, opts)
	a.together(20)
	if c := a.Conversation(); billed.Load() > 3500 || billed.Load() <= 3000 || !strings.Contains(c.Capped, "3500 tokens") || !a.isDone() {
		t.Errorf("billed %d, %+v", billed.Load(), c)
	}
}

func TestHangingUpIsNotFree(t *testing.T) {
	inBoth(t, func(t *testing.T, dialect modelproxy.Dialect) {
		t.Helper()
		server := modeltest.New(t, dialect, modeltest.Turn{Stall: true})
		opts := server.Options()
		opts.Tokens = 2300
		a := newAgent(t, opts)
		for range 10 {
			a.Answer(a.turn(true)).Body.Close()
		}
		if c := a.Conversation(); len(server.Requests()) != 2 || c.Capped == "" || c.Fault != nil {
			t.Errorf("%d requests, %+v", len(server.Requests()), c)
		}
	})
}

func TestCloseEndsAStreamThatNobodyReads(t *testing.T) {
	a := newAgent(t, modeltest.New(t, modelproxy.Anthropic, modeltest.Turn{Stall: true}).Options())
	resp := a.Answer(a.turn(true))
	defer resp.Body.Close()
	a.Close()
	if c := a.Conversation(); c.Fault != nil || c.Ended {
		t.Errorf("got %+v", c)
	}
}
