package modelproxy

import (
	"net/http"

	"github.com/skilltest/skilltest/internal/fault"
)

// An api is all that differs between dialects.
type api struct {
	vendor    string // the default URL
	base      string // what an agent wants after the host in its base URL
	path      string // the only one that is passed on
	countPath string // answered with an estimate
	keyPrefix string
	limit     string // the field that bounds the output

	request func() rule
	// header returns the fields to send, given the sandbox's.
	header func(from http.Header, key string) http.Header
	// finish makes the last changes to a request that may have so many tokens of output.
	finish      func(body *value, output int)
	offersTools func(body *value) bool
	results     func(body *value) []Entry
	// event reads one event of a stream, and whole an answer that is not streamed.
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

// A responseState is what has been made of one answer so far.
type responseState struct {
	note      func(Entry)
	open      map[int]*block // those begun and not ended, by index
	usage     Usage
	calls     map[string]bool // the ids of those made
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

// stopMessage is all that a sandbox is told of a fault, whose text may name the
// user's service or quote a part of the key.
func stopMessage(f *fault.Error) string { return "the run has ended (" + string(f.Code) + ")" }
