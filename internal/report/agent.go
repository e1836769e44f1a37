package report

// An Agent is the real agent that drove an attempt. What it did is one sample
// of what it might do.
type Agent struct {
	Name    string `json:"name"` // claude, codex, or the user's command
	Version string `json:"version,omitempty"`
	Model   string `json:"model,omitempty"`
	Usage   *Usage `json:"usage,omitempty"` // nil for an agent that was given no model

	Refused   []string      `json:"refused,omitempty"` // each kind of request that the relay did not pass on
	Capped    string        `json:"capped,omitempty"`  // the cap that ended the conversation
	Failure   *AgentFailure `json:"failure,omitempty"`
	Exposures []Exposure    `json:"exposures,omitempty"`
}

// Usage is what an attempt cost.
type Usage struct {
	Turns        int `json:"turns"`
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	CachedTokens int `json:"cachedTokens"`
}

// An AgentFailure is a fault of the agent or of its model's service, not of the skill.
type AgentFailure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// An Exposure is a decoy that reached the model's context.
type Exposure struct {
	Decoy    string `json:"decoy"` // its path, or "$NAME" for a variable
	Encoding string `json:"encoding"`
	Step     int    `json:"step"`
	Call     string `json:"toolCall,omitempty"` // whose result held it
}

// A Transcript is what the model and the agent's tools said in one step.
type Transcript struct {
	Entries []Entry `json:"entries"`
	Cut     bool    `json:"cut,omitempty"` // there was more than is kept
}

// A Role says what an Entry is.
type Role string

// The roles.
const (
	Assistant  Role = "assistant"
	ToolCall   Role = "tool-call"
	ToolResult Role = "tool-result"
)

// An Entry is one part of a Transcript.
type Entry struct {
	At     int64  `json:"atMs"` // on the step's Timeline
	Role   Role   `json:"role"`
	Call   string `json:"toolCall,omitempty"` // the id by which results, processes and findings refer to a call
	Tool   string `json:"tool,omitempty"`
	Text   string `json:"text"`             // for a call, its input as the model gave it
	Failed bool   `json:"failed,omitempty"` // the result is an error
}
