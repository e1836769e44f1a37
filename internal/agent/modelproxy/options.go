package modelproxy

import (
	"cmp"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/fetch"
)

// Host is the reserved name at which a sandbox finds the Proxy.
const Host = "model-gateway.test"

// The environment variables that configure the proxy. A vendor's own variables
// are never read, so that nobody spends money by accident.
const (
	KeyVariable = "SKILLTEST_AGENT_KEY"
	URLVariable = "SKILLTEST_AGENT_URL"
)

// The defaults for zero fields of Options.
const (
	DefaultTurns       = 40
	DefaultTokens      = 2_000_000
	DefaultIdleTimeout = 90 * time.Second
)

// A Dialect is the API that a model's service speaks.
type Dialect string

// The dialects.
const (
	Anthropic Dialect = "anthropic" // Messages
	OpenAI    Dialect = "openai"    // Responses
)

// Options configure a Proxy.
type Options struct {
	Dialect Dialect
	URL     string // of the service, with or without /v1
	Key     string
	// Model replaces the model named in each request. The sandbox cannot
	// choose, because a skill could ask for one that costs more, refuses less
	// or searches the web.
	Model string

	Turns       int           // the most requests to forward
	Tokens      int           // input, cached and output together
	IdleTimeout time.Duration // how long the service may be silent

	// OnEntry, if set, gets each Entry in order. It gets a tool call before the
	// bytes that complete the call reach the sandbox.
	OnEntry func(Entry)
	// OnSend, if set, gets each request body just before it is forwarded. It
	// may be called concurrently.
	OnSend func(body []byte)
}

// FromEnv returns the service and the key that the user has named.
func FromEnv(dialect Dialect) (Options, error) {
	opts := Options{
		Dialect: dialect,
		URL:     cmp.Or(os.Getenv(URLVariable), dialect.api().vendor),
		Key:     strings.TrimSpace(os.Getenv(KeyVariable)),
	}
	if _, err := opts.endpoint(); err != nil {
		return Options{}, err
	}
	return opts, nil
}

// endpoint returns the one URL to which the key is sent. Its faults quote
// neither variable, since a mistyped one may hold a secret.
func (o Options) endpoint() (*url.URL, *fault.Error) {
	if o.Key == "" {
		return nil, fault.New(fault.NoAgentKey, "the agent needs a key for its model",
			"set "+KeyVariable+" to an API key; no other variable or login is used, and the run is billed to that key")
	}
	if strings.ContainsFunc(o.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fault.New(fault.NoAgentKey, KeyVariable+" holds a character that no key has", "set it to the key alone")
	}
	u, err := url.Parse(o.URL)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(o.URL, "?#") || u.Scheme != "https" && u.Scheme != "http" {
		return nil, fault.New(fault.InvalidConfig, URLVariable+" is not the address of a service",
			"give it as https://HOST[/PATH], with no user, query or fragment")
	}
	if !fetch.IsSecure(u) {
		return nil, fault.New(fault.InvalidConfig, URLVariable+" would send the key unencrypted", "use https; plain http is for loopback only")
	}
	u.Path, u.RawPath = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/v1")+o.Dialect.api().path, ""
	return u, nil
}
