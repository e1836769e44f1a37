package modelproxy

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/printable"
)

const (
	maxQuote = 300
	tryLater = "run it again later"
)

func (x *exchange) statusFault(status int, body *value) *fault.Error {
	said := fmt.Sprintf(" (%d)%s", status, quoted(body))
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		// What it said is left out: services quote the ends of the key.
		return x.fault(fault.ModelAuth, fmt.Sprintf("refused the key (%d)", status),
			"check that "+KeyVariable+" is a key for that service, and may use the model")
	case status == http.StatusTooManyRequests:
		return x.fault(fault.ModelRateLimit, "is limiting the key's requests"+said, tryLater+", or check the account's quota")
	case status >= 500:
		return x.fault(fault.ModelUnavailable, "failed"+said, tryLater)
	case status < 400:
		return x.fault(fault.ModelRejected, fmt.Sprintf("did not answer as a model (%d)", status),
			"set "+URLVariable+" to the service's own address; redirects are not followed")
	}
	return x.fault(fault.ModelRejected, "turned the request down"+said, "check that it has the model "+x.opts.Model+" (--model names another), the account's credit and "+URLVariable)
}

func (x *exchange) unreachable(err error) *fault.Error {
	return x.fault(fault.ModelUnreachable, "could not be reached: "+printable.Line(truncate(x.redactKey(err.Error()), maxQuote)),
		"check the network and "+URLVariable)
}

func (x *exchange) stalled() *fault.Error {
	return x.fault(fault.ModelStalled, fmt.Sprintf("stalled: it sent nothing for %v", x.opts.IdleTimeout), tryLater)
}

// broken returns the fault for a response that started and did not complete.
func (x *exchange) broken() *fault.Error {
	switch cmp.Or(x.failed.str("error", "code"), x.failed.str("error", "type"), x.failed.str("code")) {
	case "rate_limit_error", "rate_limit_exceeded", "insufficient_quota":
		return x.statusFault(http.StatusTooManyRequests, x.failed)
	}
	if x.failed != nil {
		return x.fault(fault.ModelUnavailable, "failed in mid-answer"+quoted(x.failed), tryLater)
	}
	return x.fault(fault.ModelCut, "sent an answer that was cut short or could not be read", "run it again; if it recurs, check "+URLVariable)
}

func (x *exchange) fault(code fault.Code, what, hint string) *fault.Error {
	return fault.New(code, "the model's service at "+x.endpoint.Host+" "+what, hint)
}

// quoted returns ": " and the message in an error body, from which the key has
// been redacted, or "".
func quoted(body *value) string {
	if message := cmp.Or(body.str("error", "message"), body.str("message")); message != "" {
		return ": " + printable.Line(truncate(message, maxQuote))
	}
	return ""
}
