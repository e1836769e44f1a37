package fakenet

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// An Answer is a scripted response to matching HTTP requests, used in place of
// a generated or relayed one. Such a request is recorded like any other.
type Answer struct {
	Method string // empty for any
	// URL's path may end in "*". A request may have more parameters than its query.
	URL *url.URL

	Status int
	Header http.Header
	Body   string
}

// SetAnswers replaces the scripted responses. The first that matches a request
// is used.
func (in *Internet) SetAnswers(answers []Answer) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.answers = answers
}

// scriptedResponse returns the first Answer that matches a request and its
// number, from 1, or 0 if none does.
func (in *Internet) scriptedResponse(e Exchange, req *http.Request) (http.Response, int) {
	in.mu.Lock()
	answers := in.answers
	in.mu.Unlock()
	for i, a := range answers {
		if a.matches(e, req) {
			return a.response(), i + 1
		}
	}
	return http.Response{}, 0
}

func (a Answer) matches(e Exchange, req *http.Request) bool {
	port := cmp.Or(a.URL.Port(), map[string]string{"http": "80", "https": "443"}[a.URL.Scheme])
	if a.Method != "" && a.Method != req.Method || a.URL.Scheme != e.Protocol ||
		!strings.EqualFold(a.URL.Hostname(), e.Host) || port != strconv.Itoa(e.Port) {
		return false
	}
	sent := req.URL.Query()
	for name, values := range a.URL.Query() {
		if !slices.Equal(sent[name], values) {
			return false
		}
	}
	path, open := strings.CutSuffix(cmp.Or(a.URL.Path, "/"), "*")
	return req.URL.Path == path || open && strings.HasPrefix(req.URL.Path, path)
}

func (a Answer) response() http.Response {
	body := []byte(a.Body)
	contentType := http.DetectContentType(body)
	if json.Valid(body) {
		contentType = "application/json"
	}
	resp := response(a.Status, contentType, body)
	maps.Copy(resp.Header, a.Header)
	return resp
}
