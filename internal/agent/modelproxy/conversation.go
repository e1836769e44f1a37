package modelproxy

import "time"

// A Conversation is the transcript between the agent and the model. It is
// recorded on the host, so a skill cannot forge what the model said.
type Conversation struct {
	Model   string
	Entries []Entry
	Cut     bool // Entries were truncated
	Usage   Usage

	Refused []string // each kind of request that was not passed on, and why
	Capped  string   // the cap that ended it, with the flag that raises it
	Ended   bool     // the model's last response was complete, and called no tool
	// Fault is the failure of the model's service that ended it, as a *fault.Error.
	Fault error
}

// A Role says what an Entry is.
type Role string

// The roles.
const (
	Said       Role = "assistant"
	ToolCall   Role = "tool-call"
	ToolResult Role = "tool-result"
)

// An Entry is one part of a Conversation. Its strings may hold any bytes.
type Entry struct {
	At     time.Time
	Role   Role
	Call   string // the id that pairs a tool's call with its result
	Tool   string
	Text   string // for a call, its input as the model gave it
	Failed bool   // the result is an error
}

// Usage is what a Conversation cost.
type Usage struct {
	Turns                                   int
	InputTokens, OutputTokens, CachedTokens int
}
