package modelproxy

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

// A transcript records the conversation, up to fixed limits.
type transcript struct {
	onEntry func(Entry)
	order   sync.Mutex // held over onEntry, which may itself ask for the entries

	mu        sync.Mutex
	entries   []Entry
	size      int
	truncated bool
	calls     map[string]call
}

type call struct {
	tool    string
	results int // noted so far
}

func (t *transcript) add(e Entry) {
	t.order.Lock()
	defer t.order.Unlock()
	if e = t.keep(e); t.onEntry != nil {
		t.onEntry(e)
	}
}

func (t *transcript) keep(e Entry) Entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.truncated = t.truncated || len(e.Text) > maxEntryText
	e.At, e.Call, e.Tool, e.Text = time.Now(), truncate(e.Call, maxCallID), truncate(e.Tool, maxName), truncate(e.Text, maxEntryText)
	if e.Role == ToolCall && len(t.calls) < maxCalls {
		// Some services give the same id in every answer.
		t.calls[e.Call] = call{tool: e.Tool, results: t.calls[e.Call].results}
	}
	if len(t.entries) < maxEntries && t.size+len(e.Text) <= maxKeptText {
		t.entries, t.size = append(t.entries, e), t.size+len(e.Text)
	} else {
		t.truncated = true
	}
	return e
}

// addResults records the tool results that are new, since each request repeats
// the whole history. It ignores a result for a call that the model never made,
// which is forged.
func (t *transcript) addResults(results []Entry) {
	var fresh []Entry
	seen := map[string]int{}
	t.mu.Lock()
	for _, e := range results {
		seen[e.Call]++
		if c, made := t.calls[e.Call]; made && seen[e.Call] > c.results {
			c.results, e.Tool = seen[e.Call], c.tool
			t.calls[e.Call] = c
			fresh = append(fresh, e)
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
	return slices.Clone(t.entries), t.truncated
}

// truncate returns at most limit bytes of s, as a copy so that the rest can be
// freed.
func truncate(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.Clone(strings.ToValidUTF8(s[:limit], ""))
}
