// Package advisorytest serves GitHub's "List global security advisories" on loopback.
package advisorytest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// An Entry is an advisory about one range of one package.
type Entry struct {
	ID, Ecosystem, Name string
	Severity            string // critical, high, medium or low; critical if empty
	Range               string // ">= 0" if empty
	Fixed               string
	Malware, Withdrawn  bool

	// Versions are those that the range holds, for a query that names one. Nil holds all.
	Versions []string
}

// A Server answers as the API's documentation says. Its URL is a value for GITHUB_API_URL.
type Server struct {
	URL string

	entries  []Entry
	mu       sync.Mutex
	requests []*http.Request
	limited  bool
}

// New starts a server that stops with the test.
func New(tb testing.TB, entries ...Entry) *Server {
	tb.Helper()
	s := &Server{entries: entries}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /advisories", s.list)
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Requests returns those received so far.
func (s *Server) Requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Exhaust makes the server refuse every further request for its rate limit.
func (s *Server) Exhaust() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limited = true
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	limited := s.limited
	s.mu.Unlock()
	q := r.URL.Query()
	affects := strings.Split(q.Get("affects"), ",")
	switch {
	case limited:
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.Header().Set("Retry-After", "600")
		http.Error(w, `{"message":"API rate limit exceeded"}`, http.StatusForbidden)
		return
	case len(r.RequestURI) > 7000 || len(affects) > 1000:
		http.Error(w, `{"message":"too long"}`, http.StatusRequestURITooLong)
		return
	}

	all := []advisory{}
	for _, e := range s.entries {
		if a := e.advisory(); a.Type == cmp.Or(q.Get("type"), "reviewed") && e.Ecosystem == q.Get("ecosystem") && slices.ContainsFunc(affects, e.affects) {
			all = append(all, a)
		}
	}
	size, _ := strconv.Atoi(q.Get("per_page"))
	size = min(cmp.Or(size, 30), 100)
	after, _ := strconv.Atoi(q.Get("after"))
	if all = all[min(after, len(all)):]; len(all) > size {
		all = all[:size]
		q.Set("after", strconv.Itoa(after+size))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s/advisories?%s>; rel="next"`, r.Host, q.Encode()))
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(all) // the client may have gone
}

func (e Entry) affects(item string) bool {
	version, versioned := strings.CutPrefix(strings.ToLower(item), strings.ToLower(e.Name)+"@")
	return strings.EqualFold(item, e.Name) || versioned && (e.Versions == nil || slices.Contains(e.Versions, version))
}

type advisory struct {
	ID              string          `json:"ghsa_id"`
	Type            string          `json:"type"`
	Summary         string          `json:"summary"`
	Severity        string          `json:"severity"`
	WithdrawnAt     *string         `json:"withdrawn_at"`
	Vulnerabilities []vulnerability `json:"vulnerabilities"`
}

type vulnerability struct {
	Package map[string]string `json:"package"`
	Range   string            `json:"vulnerable_version_range"`
	Fixed   *string           `json:"first_patched_version"`
}

func (e Entry) advisory() advisory {
	a := advisory{ID: e.ID, Type: "reviewed", Summary: "A flaw in " + e.Name, Severity: cmp.Or(e.Severity, "critical")}
	v := vulnerability{Package: map[string]string{"ecosystem": e.Ecosystem, "name": e.Name}, Range: cmp.Or(e.Range, ">= 0")}
	if e.Malware {
		a.Type, a.Summary = "malware", "Malware in "+e.Name
	}
	if e.Withdrawn {
		a.WithdrawnAt = new("2025-01-02T03:04:05Z")
	}
	if e.Fixed != "" {
		v.Fixed = &e.Fixed
	}
	a.Vulnerabilities = []vulnerability{v}
	return a
}
