package modelproxy

import (
	"net/http"

	"github.com/skilltest/skilltest/internal/fault"
)

// An api holds everything that differs between the model APIs.
type api struct {
	vendor    string // the default URL
	base      string // the path that an agent expects in its base URL
	path      string // the only path that is forwarded
	countPath string // the token-counting path, answered locally with an estimate
	keyPrefix string
	limit     string // the field that bounds the output

	request func() rule
	// header builds the headers to send to the service, given those that the
	// sandbox sent.
	header func(from http.Header, key string) http.Header
	// finish makes the last changes to a request whose output is limited to
	// that many tokens.
	finish      func(body *value, output int)
	offersTools func(body *value) bool
	results     func(body *value) []Entry
	// event parses one event of a streamed response, and unstreamed parses a
	// complete response.
	event, unstreamed func(*responseState, *value)
	// failure returns the event that ends a stream with an error.
	failure func(*value) *value
}

func (d Dialect) api() api {
	if d == OpenAI {
		return responsesAPI()
	}
	return messagesAPI()
}

// A responseState is what has been parsed of one response so far.
type responseState struct {
	note      func(Entry)
	open      map[int]*block // unfinished content blocks, by index
	usage     Usage
	calls     map[string]bool // the ids of the tool calls so far
	complete  bool            // the answer has ended, and usage is final
	truncated bool            // it ended before the model had finished
	failed    *value
}

// A block is an Entry that is arriving in pieces.
type block struct {
	Entry
	pieces []byte
}

func newResponseState(note func(Entry)) responseState {
	return responseState{note: note, open: map[int]*block{}, calls: map[string]bool{}}
}

func (r *responseState) add(e Entry) {
	if e.Role == ToolCall {
		r.calls[e.Call] = true
	}
	if e.Role == ToolCall || e.Text != "" {
		r.note(e)
	}
}

// errorBody is an error in the form that both dialects' clients read. Its type
// is the one that they do not retry.
func errorBody(message string) *value {
	return pairs("type", text("error"), "error", pairs("type", text("invalid_request_error"), "message", text("skilltest: "+message)))
}

func pairs(key1 string, item1 *value, key2 string, item2 *value) *value {
	return &value{kind: object, keys: []string{key1, key2}, items: []*value{item1, item2}}
}

// stopMessage is all that the sandbox is told of a fault. The fault's own text
// may name the user's service or quote part of the key.
func stopMessage(f *fault.Error) string { return "the run has ended (" + string(f.Code) + ")" }
