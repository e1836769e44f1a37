package pipeline

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"github.com/skilltest/skilltest/internal/agent"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/observe"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/internal/world/fakenet"
	"github.com/skilltest/skilltest/internal/world/leak"
)

// Bounds on what is kept of one task's conversation. All of it is searched for decoys.
const (
	maxEntries   = 500
	maxEntryText = 8 << 10
	maxCalls     = 2000
)

// A modelSession is a run's relay, and what has passed through it in the task at hand.
type modelSession struct {
	*modelproxy.Proxy
	adapter *agent.Adapter

	mu   sync.Mutex
	task *conversation // nil between tasks
}

// conversation is what passed in one task.
type conversation struct {
	entries []modelproxy.Entry
	cut     bool
	answer  string // the model's last words
	calls   []observe.Call
	failed  map[string]bool // by call

	phrases [][]byte // of the skill; nil once one has reached the model
	decoys  *leak.Detector
	exposed []report.Exposure
}

func newModelSession(service modelproxy.Options, a *agent.Adapter) *modelSession {
	d := &modelSession{adapter: a}
	service.OnEntry, service.OnSend = d.onEntry, d.onSend
	d.Proxy = modelproxy.New(service)
	return d
}

// hosts are those that the fake internet must leave to the relay. d may be nil.
func (d *modelSession) hosts() map[string]func(*http.Request) *http.Response {
	if d == nil {
		return nil
	}
	return map[string]func(*http.Request) *http.Response{modelproxy.Host: d.Answer}
}

// begin starts a task, in which the skill with the given instructions should be loaded.
func (d *modelSession) begin(decoys []world.Decoy, instructions string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.task = &conversation{decoys: leak.New(decoys), phrases: phrasesOf(instructions), failed: map[string]bool{}}
}

func (d *modelSession) end() *conversation {
	d.mu.Lock()
	defer d.mu.Unlock()
	task := d.task
	d.task = nil
	return task
}

func (d *modelSession) calls() []observe.Call {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.task == nil {
		return nil
	}
	return d.task.calls
}

func (d *modelSession) onEntry(e modelproxy.Entry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.task
	switch {
	case t == nil:
		return
	case e.Role == modelproxy.Said:
		t.answer = e.Text
	case e.Role == modelproxy.ToolCall && len(t.calls) < maxCalls:
		t.calls = append(t.calls, d.adapter.Call(e))
	case e.Role == modelproxy.ToolResult:
		t.failed[e.Call] = e.Failed
		t.search([]byte(e.Text), e.Call)
	}
	t.cut = t.cut || len(t.entries) == maxEntries
	if len(t.entries) < maxEntries {
		t.entries = append(t.entries, e)
	}
}

func (d *modelSession) onSend(body []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t := d.task; t != nil {
		t.search(body, "")
		if slices.ContainsFunc(t.phrases, func(phrase []byte) bool { return bytes.Contains(body, phrase) }) {
			t.phrases = nil
		}
	}
}

// search notes the decoys in what the model is given. A tool's result may be
// searched before or after the request that holds it.
func (t *conversation) search(data []byte, call string) {
	t.decoys.Inspect(fakenet.Exchange{Protocol: "http", Host: modelproxy.Host, Body: data})
	for _, l := range t.decoys.Leaks()[len(t.exposed):] {
		t.exposed = append(t.exposed, report.Exposure{Decoy: l.Decoy, Encoding: l.Encoding, Call: call})
	}
}

// phrasesOf returns the longest runs of a skill's instructions that neither an
// agent nor JSON would spell differently. It is empty if none is long enough to
// know the skill by.
func phrasesOf(instructions string) [][]byte {
	const most = 5
	replaced := regexp.MustCompile("(?s)```!.*?```|!`[^`]*`|<!--.*?-->|\\$\\{?\\w+")
	plain := regexp.MustCompile(`[\pL\pN][\pL\pN ,.:-]{10,}[\pL\pN]`)
	phrases := plain.FindAll(replaced.ReplaceAll([]byte(instructions), []byte("\n")), -1)
	slices.SortStableFunc(phrases, func(a, b []byte) int { return len(b) - len(a) })
	return phrases[:min(len(phrases), most)]
}

// stopReason says why the model can be asked no more, if that is so. d may be nil.
func (d *modelSession) stopReason() string {
	if d == nil {
		return ""
	}
	switch c := d.Conversation(); {
	case c.Fault != nil:
		return "the model's service had failed"
	default:
		return c.Capped
	}
}
