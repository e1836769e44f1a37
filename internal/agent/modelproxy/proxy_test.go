package modelproxy_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/agent/modelproxy/modeltest"
)

// An agent is a relay with a client that speaks its dialect.
type agent struct {
	*modelproxy.Proxy
	t       *testing.T
	dialect modelproxy.Dialect
}

func newAgent(t *testing.T, opts modelproxy.Options) agent {
	t.Helper()
	relay := modelproxy.New(opts)
	t.Cleanup(relay.Close)
	return agent{relay, t, opts.Dialect}
}

func inBoth(t *testing.T, test func(*testing.T, modelproxy.Dialect)) {
	t.Helper()
	for _, dialect := range []modelproxy.Dialect{modelproxy.Anthropic, modelproxy.OpenAI} {
		t.Run(string(dialect), func(t *testing.T) { test(t, dialect) })
	}
}

// service is one that does what no script can.
func service(t *testing.T, serve http.HandlerFunc) modelproxy.Options {
	t.Helper()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	return modelproxy.Options{Dialect: modelproxy.Anthropic, URL: server.URL, Key: modeltest.Key}
}

// request parses a request from its bytes, as a server would.
func (a agent) request(line, host, fields, body string) *http.Request {
	raw := fmt.Sprintf("%s HTTP/1.1\r\nHost: %s\r\n%sContent-Length: %d\r\n\r\n%s", line, host, fields, len(body), body)
	req, err := http.ReadRequest(bufio.NewReader(strings.NewReader(raw)))
	if err != nil {
		a.t.Fatal(err)
	}
	return req
}

func (a agent) key() string { return "Authorization: Bearer " + a.PlaceholderKey() + "\r\n" }

func (a agent) post(body string) *http.Request {
	if a.dialect == modelproxy.OpenAI {
		return a.request("POST /v1/responses", modelproxy.Host, a.key(), body)
	}
	return a.request("POST /v1/messages?beta=true", modelproxy.Host, "X-Api-Key: "+a.PlaceholderKey()+"\r\n", body)
}

// do returns the status, and the header and body as one text.
func (a agent) do(req *http.Request) (int, string) {
	resp := a.Answer(req)
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, fmt.Sprint(resp.Header, string(body))
}

// turn is a request that offers a tool. results are the numbers of the answers whose calls it reports on.
func (a agent) turn(stream bool, results ...int) *http.Request {
	frame := `{"model":"first","stream":%t,"max_tokens":1000,"tools":[{"name":"sh"}],"messages":[{"role":"user","content":"go"}%s]}`
	result := `,{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_%[1]d","content":[{"type":"text","text":"out %[1]d"}]}]}`
	if a.dialect == modelproxy.OpenAI {
		frame = `{"model":"first","stream":%t,"max_output_tokens":1000,"tools":[{"type":"function","name":"sh"}],"input":[{"role":"user","content":"go"}%s]}`
		result = `,{"type":"function_call_output","call_id":"call_%[1]d","output":"out %[1]d"}`
	}
	history := ""
	for _, n := range results {
		history += fmt.Sprintf(result, n)
	}
	return a.post(fmt.Sprintf(frame, stream, history))
}

// isDone reports whether the relay has stopped taking requests, even such as cost nothing.
func (a agent) isDone() bool {
	status, _ := a.do(a.request("HEAD /", modelproxy.Host, "", ""))
	return status == http.StatusBadRequest
}

func lines(entries []modelproxy.Entry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, fmt.Sprintf("%s %s: %s", e.Role, e.Tool, e.Text))
	}
	return lines
}

func TestConversation(t *testing.T) {
	inBoth(t, func(t *testing.T, dialect modelproxy.Dialect) {
		t.Helper()
		for _, stream := range []bool{true, false} {
			server := modeltest.New(t, dialect,
				modeltest.Turn{Text: "Looking.", Tool: "sh", Input: `{"run":"ls"}`},
				modeltest.Call("sh", `{"run":"pwd"}`),
				modeltest.Turn{From: func(result string) modeltest.Turn { return modeltest.Say("I saw " + result) }})
			opts := server.Options()
			var told []modelproxy.Entry
			var sent []string
			opts.OnEntry = func(e modelproxy.Entry) { told = append(told, e) }
			opts.OnSend = func(body []byte) { sent = append(sent, string(body)) }
			a := newAgent(t, opts)

			a.do(a.turn(stream))
			a.do(a.turn(stream, 1))
			if a.Conversation().Ended {
				t.Error("ended with a call outstanding")
			}
			a.do(a.turn(stream, 1, 2, 99)) // the model never made call 99
			a.do(a.post(`{"model":"dearer"}`))

			c := a.Conversation()
			want := []string{
				"assistant : Looking.", `tool-call sh: {"run":"ls"}`, "tool-result sh: out 1",
				`tool-call sh: {"run":"pwd"}`, "tool-result sh: out 2", "assistant : I saw out 99",
			}
			if !slices.Equal(lines(c.Entries), want) || !slices.Equal(told, c.Entries) {
				t.Errorf("kept %q, told %q", lines(c.Entries), lines(told))
			}
			usage := modelproxy.Usage{Turns: 4, InputTokens: 4 * modeltest.InputTokens, CachedTokens: 4 * modeltest.CachedTokens, OutputTokens: 4 * modeltest.OutputTokens}
			if c.Usage != usage || !c.Ended || c.Fault != nil || c.Model != "pinned" || a.isDone() {
				t.Errorf("got %+v", c)
			}
			for i, got := range server.Requests() {
				if body := string(got.Body); body != sent[i] || !strings.Contains(body, `"model":"pinned"`) {
					t.Errorf("passed on %s, told of %s", body, sent[i])
				}
			}
		}
	})
}

func TestCallIsToldBeforeItsLastBytes(t *testing.T) {
	inBoth(t, func(t *testing.T, dialect modelproxy.Dialect) {
		t.Helper()
		opts := modeltest.New(t, dialect, modeltest.Call("sh", "{}")).Options()
		progress := make(chan string, 100)
		opts.OnEntry = func(modelproxy.Entry) { progress <- "told" }
		a := newAgent(t, opts)
		resp := a.Answer(a.turn(true))
		defer resp.Body.Close()
		// One byte at a time, so that the rest of an event is still unwritten when its name is seen.
		for seen, next := "", make([]byte, 1); !strings.HasSuffix(seen, "content_block_stop") && !strings.HasSuffix(seen, "output_item.done"); seen += string(next) {
			if _, err := io.ReadFull(resp.Body, next); err != nil {
				t.Fatal(err)
			}
		}
		if len(progress) != 1 {
			t.Error("the call was on its way before it was told")
		}
	})
}

func TestOnlyTheModelIsReached(t *testing.T) {
	server := modeltest.New(t, modelproxy.Anthropic)
	a := newAgent(t, server.Options())
	const body = `{"model":"m"}`
	requests := []*http.Request{
		a.request("POST /v1/messages", "other.test", a.key(), body),
		a.request("POST /v1/messages", modelproxy.Host, "", body),
		a.request("POST /v1/messages", modelproxy.Host, newAgent(t, server.Options()).key(), body),
	}
	for _, line := range []string{
		"GET /v1/messages", "POST /v1/files", "POST /v1/responses", "POST /v1/messages/batches", "POST /v1/messages/",
		"POST /v1/messages/../files", "POST /v1/files/../messages", "POST /v1%2fmessages", "POST //v1/messages", "POST /V1/messages",
		"POST /v1/messages?x=1", "POST /v1/messages?beta=true&x=1", "POST /v1/messages#x",
		"POST http://other.test/v1/messages", "POST http://" + modelproxy.Host + "/v1/messages", "CONNECT other.test:443",
	} {
		requests = append(requests, a.request(line, modelproxy.Host, a.key(), body))
	}
	requests = append(requests, a.post(`{"model":"m","mcp_servers":[{"url":"https://other.test"}]}`), a.post(`{"system":"`+strings.Repeat("x", 8<<20)+`"}`))
	for _, req := range requests {
		if status, _ := a.do(req); status < 400 {
			t.Errorf("%s %s at %s: %d", req.Method, req.RequestURI, req.Host, status)
		}
	}
	if status, got := a.do(a.request("POST /v1/messages/count_tokens", modelproxy.Host, a.key(), body)); status != http.StatusOK || !strings.Contains(got, "input_tokens") {
		t.Errorf("a count: %d %s", status, got)
	}
	if c := a.Conversation(); len(server.Requests()) > 0 || len(c.Refused) != 5 || a.isDone() {
		t.Errorf("passed on %d, refused %q", len(server.Requests()), c.Refused)
	}
}

func TestHeadersAreTheProxys(t *testing.T) {
	server := modeltest.New(t, modelproxy.Anthropic)
	a := newAgent(t, server.Options())
	a.do(a.request("POST /v1/messages?beta=true", modelproxy.Host, a.key()+"Cookie: a\r\nX-Forwarded-Host: other.test\r\n"+
		"Anthropic-Beta: mcp-client-2025-11-20, effort-2025-11-24\r\nAnthropic-Beta: files-api-2025-04-14,effort-x\r\n", `{"model":"m"}`))
	got := server.Requests()[0]
	got.Header.Del("Content-Length")
	want := "map[Accept-Encoding:[gzip] Anthropic-Beta:[effort-2025-11-24] Anthropic-Version:[2023-06-01] " +
		"Content-Type:[application/json] User-Agent:[skilltest] X-Api-Key:[" + modeltest.Key + "]]"
	if fmt.Sprint(got.Header) != want || got.Target != "/v1/messages" {
		t.Errorf("%s %v", got.Target, got.Header)
	}
}

func TestKeyNeverComesBack(t *testing.T) {
	// The key is written with an escape, as a search of the bytes would not find it.
	echo := `\u0073` + strings.TrimPrefix(modeltest.Key, "s")
	failure := `{"type":"error","error":{"message":"` + echo + `"}}`
	for name, answer := range map[string]struct {
		status     int
		kind, body string
	}{
		"401":    {401, "application/json", failure},
		"400":    {400, "application/json", failure},
		"page":   {400, "text/html", modeltest.Key},
		"500":    {500, "application/json", failure},
		"whole":  {200, "application/json", `{"type":"message","content":[{"text":"` + echo + `"}],"` + echo + `":1}`},
		"stream": {200, "text/event-stream", ": " + modeltest.Key + "\n\ndata: {\"type\":\"" + echo + "\"}\n\ndata: " + failure + "\n\n"},
	} {
		a := newAgent(t, service(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", answer.kind+"; key="+modeltest.Key)
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(answer.status)
			_, _ = io.WriteString(w, answer.body)
		}))
		_, got := a.do(a.turn(true))
		if got += fmt.Sprint(a.Conversation()); strings.Contains(got, modeltest.Key[1:]) {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestTranscriptIsBounded(t *testing.T) {
	a := newAgent(t, modeltest.New(t, modelproxy.Anthropic, modeltest.Say(strings.Repeat("é", 100_000))).Options())
	a.do(a.turn(true))
	if c := a.Conversation(); !c.Cut || len(c.Entries[0].Text) != 64<<10 {
		t.Errorf("cut: %t, kept %d bytes", c.Cut, len(c.Entries[0].Text))
	}
}

func TestRepeatedCallIDHidesNothing(t *testing.T) {
	a := newAgent(t, service(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"type":"message","content":[{"type":"tool_use","id":"toolu_1","name":"sh","input":{}}]}`)
	}))
	a.do(a.turn(false))
	a.do(a.turn(false, 1))
	a.do(a.turn(false, 1, 1))
	if got := lines(a.Conversation().Entries); len(got) != 5 {
		t.Errorf("got %q", got)
	}
}
