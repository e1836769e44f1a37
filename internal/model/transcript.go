package model

import (
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	maxEntries   = 2000
	maxEntryText = 64 << 10
	maxKeptText  = 4 << 20
	maxName      = 64 // of a tool or a type
	maxCallID    = 256
	maxCalls     = 20_000 // whose results are awaited
)

// A transcript is the bounded record of what has passed.
type transcript struct {
	onEntry func(Entry)
	order   sync.Mutex // held over onEntry, which may itself ask for the entries

	mu      sync.Mutex
	entries []Entry
	size    int
	cut     bool
	calls   map[string]*call
}

type call struct {
	tool    string
	results int // noted so far
}

// add notes an entry, unless it is a call that is known already.
func (t *transcript) add(e Entry) {
	t.order.Lock()
	defer t.order.Unlock()
	if e, isNew := t.keep(e); isNew && t.onEntry != nil {
		t.onEntry(e)
	}
}

func (t *transcript) keep(e Entry) (kept Entry, isNew bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cut = t.cut || len(e.Text) > maxEntryText
	e.At, e.Call, e.Tool, e.Text = time.Now(), clip(e.Call, maxCallID), clip(e.Tool, maxName), clip(e.Text, maxEntryText)
	if e.Role == ToolCall {
		if t.calls[e.Call] != nil {
			return e, false
		}
		if len(t.calls) < maxCalls {
			t.calls[e.Call] = &call{tool: e.Tool}
		}
	}
	if len(t.entries) < maxEntries && t.size+len(e.Text) <= maxKeptText {
		t.entries, t.size = append(t.entries, e), t.size+len(e.Text)
	} else {
		t.cut = true
	}
	return e, true
}

// addResults notes those of a request's results that are new: each request
// repeats the history. A result for a call that the model never made is made up.
func (t *transcript) addResults(results []Entry) {
	var fresh []Entry
	seen := map[*call]int{}
	t.mu.Lock()
	for _, e := range results {
		if c := t.calls[e.Call]; c != nil {
			if seen[c]++; seen[c] > c.results {
				c.results, e.Tool = seen[c], c.tool
				fresh = append(fresh, e)
			}
		}
	}
	t.mu.Unlock()
	for _, e := range fresh {
		t.add(e)
	}
}

func (t *transcript) read() (entries []Entry, cut bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.entries), t.cut
}

// clip returns at most limit bytes of s, and does not keep the rest alive.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.Clone(strings.ToValidUTF8(s[:limit], ""))
}
