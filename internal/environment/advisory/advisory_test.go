package advisory

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/environment/advisory/advisorytest"
	"github.com/skilltest/skilltest/internal/source/fetch"
	"github.com/skilltest/skilltest/risk"
)

const token = "made-up-token"

// isolate gives the test an environment and a cache of its own.
func isolate(t *testing.T, api string) {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("GITHUB_API_URL", api)
	t.Setenv("GITHUB_TOKEN", "")
	t.Setenv("GH_TOKEN", token)
	t.Setenv("GOPRIVATE", "corp.test")
	t.Setenv("SKILL_SAFETY_CACHE_TTL", "")
}

func client(t *testing.T) *Client {
	t.Helper()
	c, err := FromEnv()
	if err != nil {
		t.Fatal(err)
	}
	c.timeout = time.Minute // so that a loaded machine fails no test
	return c
}

func pinned(name, version string) risk.Dependency {
	return risk.Dependency{Ecosystem: "npm", Name: name, Version: version, Pin: risk.Pinned}
}

var one = []risk.Dependency{pinned("alpha", "1.0.0")}

func TestPagesMalwareAndWithdrawals(t *testing.T) {
	entries := []advisorytest.Entry{
		{ID: "GHSA-mal", Ecosystem: "npm", Name: "@scope/beta", Malware: true},
		{ID: "GHSA-gone", Ecosystem: "npm", Name: "alpha", Withdrawn: true},
		{ID: "GHSA-other", Ecosystem: "pip", Name: "alpha"},
	}
	for i := range 250 {
		entries = append(entries, advisorytest.Entry{ID: fmt.Sprint("GHSA-", i), Ecosystem: "npm", Name: "alpha", Range: "< 2.0.0", Versions: []string{"1.0.0"}})
	}
	isolate(t, advisorytest.New(t, entries...).URL)
	all := []risk.Dependency{pinned("@scope/beta", "3.0.0"), pinned("alpha", "1.0.0"), pinned("alpha", "2.0.0")}
	for i := range 1500 {
		all = append(all, pinned(fmt.Sprint("@scope/filler-", i), "1.0.0"))
	}
	got := client(t).Check(t.Context(), all)
	if got.NotChecked != "" || len(got.Found) != 251 || !got.Found[0].Malware {
		t.Errorf("got %d advisories, not checked %q", len(got.Found), got.NotChecked)
	}
}

func TestOnlyPublicNamesAndVersionsAreSent(t *testing.T) {
	server := advisorytest.New(t)
	isolate(t, server.URL)
	got := client(t).Check(t.Context(), []risk.Dependency{
		{Ecosystem: "npm", Name: "alpha", Version: "1.0.0", Pin: risk.Pinned, File: "notes.md"},
		{Ecosystem: "npm", Name: "beta", Version: "^2", Pin: risk.Ranged},
		{Ecosystem: "npm", Name: "inhouse", Pin: risk.Unvetted},
		{Ecosystem: "go", Name: "corp.test/inhouse", Version: "1.0.0", Pin: risk.Pinned},
	})
	if len(server.Requests()) != 2 || !strings.Contains(got.NotChecked, "there are 2") {
		t.Errorf("%d requests, not checked %q", len(server.Requests()), got.NotChecked)
	}
	for _, r := range server.Requests() {
		if q := r.URL.Query(); q.Get("affects") != "alpha@1.0.0,beta" || len(q) != 4 || r.Header.Get("Authorization") != "Bearer "+token {
			t.Errorf("sent %s", r.URL)
		}
	}
}

func TestCache(t *testing.T) {
	server := advisorytest.New(t, advisorytest.Entry{ID: "GHSA-1", Ecosystem: "npm", Name: "alpha"})
	isolate(t, server.URL)
	check := func(c *Client, requests int, when string) {
		t.Helper()
		before := len(server.Requests())
		if got := c.Check(t.Context(), one); len(got.Found) != 1 || len(server.Requests())-before != requests {
			t.Errorf("%s: got %+v after %d requests", when, got, len(server.Requests())-before)
		}
	}
	c := client(t)
	check(c, 2, "at first")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { check(c, 0, "for another skill") })
	}
	group.Wait()
	check(client(t), 0, "in another process")

	for when, content := range map[string]string{"when stale": `{"fetched":"2020-01-01T00:00:00Z"}`, "when damaged": `{"fet`} {
		if err := os.WriteFile(c.cache.path(queryOf(one[0])), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		check(client(t), 2, when)
	}
	t.Setenv("SKILL_SAFETY_CACHE_TTL", "0")
	check(client(t), 2, "with no time to live")
}

func TestARateLimitIsExplainedAndNotPressed(t *testing.T) {
	server := advisorytest.New(t)
	server.Exhaust()
	isolate(t, server.URL)
	t.Setenv("GH_TOKEN", "")
	c := client(t)
	for range 3 {
		if got := c.Check(t.Context(), one).NotChecked; !strings.Contains(got, "rate limit is used up; try again in 10 min, or set GITHUB_TOKEN") {
			t.Errorf("got %q", got)
		}
	}
	if n := len(server.Requests()); n != 1 {
		t.Errorf("made %d requests", n)
	}
}

func TestAFailureIsNeverClean(t *testing.T) {
	other := advisorytest.New(t)
	for want, handler := range map[string]http.HandlerFunc{
		"status 500": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.Header.Get("Authorization"), http.StatusInternalServerError)
		},
		"refused the token": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"not a list":        func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "null") },
		"within":            func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"another host": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL+"/advisories?t="+token, http.StatusFound)
		},
		"not followed": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "<"+other.URL+`/advisories>; rel="next"`)
			fmt.Fprint(w, "[]")
		},
		"did not end": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", `</a>; rel="prev", </advisories?affects=a,b>; rel="next"`)
			fmt.Fprint(w, "[]")
		},
	} {
		t.Run(want, func(t *testing.T) {
			server := httptest.NewServer(handler)
			defer server.Close()
			isolate(t, server.URL)
			c := client(t)
			if want == "within" {
				c.timeout = 50 * time.Millisecond
			}
			if got := c.Check(t.Context(), one).NotChecked; !strings.Contains(got, want) || strings.Contains(got, token) {
				t.Errorf("got %q", got)
			}
			if _, cached := c.cache.get(queryOf(one[0])); cached || len(other.Requests()) > 0 {
				t.Errorf("cached: %v; requests to the other host: %d", cached, len(other.Requests()))
			}
		})
	}
}

func TestTheTokenNeverTravelsInClear(t *testing.T) {
	for api, want := range map[string]bool{"https://api.test": true, "http://api.test": false, "http://127.0.0.1:1": true} {
		if u, _ := url.Parse(api); fetch.IsSecure(u) != want {
			t.Errorf("%s: want %v", api, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for name, value := range map[string]string{"GITHUB_API_URL": "api.test", "SKILL_SAFETY_CACHE_TTL": "-1"} {
		isolate(t, "https://api.test")
		t.Setenv(name, value)
		if _, err := FromEnv(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s: got %v", name, value, err)
		}
	}
}

func TestWhatAVersionOrARangeMeans(t *testing.T) {
	const none, counts, possible = "none", "counts", "possible"
	flaw := record{Range: ">= 1.0.0, < 1.4.2", Fixed: "1.4.2"}
	for _, c := range []struct {
		ecosystem string
		pin       risk.Pin
		version   string
		record    record
		want      string
	}{
		{"npm", risk.Pinned, "1.4.1", flaw, counts},
		{"npm", risk.Pinned, "1.4.2", flaw, none},
		{"npm", risk.Pinned, "1.10.0", flaw, none},
		{"npm", risk.Pinned, "0.9.0", flaw, none},
		{"npm", risk.Ranged, "^1.2.0", flaw, none},
		{"npm", risk.Ranged, "~1.2.0", flaw, counts},
		{"npm", risk.Ranged, "^2.0.0", flaw, none},
		{"npm", risk.Unpinned, "", flaw, none},
		{"npm", risk.Unpinned, "", record{Range: "<= 3.0.0"}, counts},
		{"pip", risk.Pinned, "1.4.2rc1", flaw, counts},
		{"pip", risk.Ranged, ">=1.1,<1.3", flaw, counts},
		{"pip", risk.Ranged, ">=1.1", flaw, none},
		{"pip", risk.Ranged, ">=2", flaw, none},
		{"go", risk.Pinned, "1.0.1-0.20200101000000-abcdef123456", flaw, counts},
		{"rust", risk.Ranged, "1.2", flaw, none},
		{"rubygems", risk.Ranged, "~> 1.2.0", flaw, counts},
		{"npm", risk.Unpinned, "", record{Malware: true, Range: ">= 0"}, counts},
		{"npm", risk.Ranged, "^1.0.0", record{Malware: true, Range: "> 0"}, counts},
		{"npm", risk.Pinned, "0.0.1", record{Malware: true, Range: ">= 0"}, counts},
		{"npm", risk.Pinned, "5.6.1", record{Malware: true, Range: "= 5.6.1"}, counts},
		{"npm", risk.Pinned, "5.6.2", record{Malware: true, Range: "= 5.6.1"}, none},
		{"npm", risk.Unpinned, "", record{Malware: true, Range: "= 5.6.1"}, possible},
		{"npm", risk.Ranged, "^5.0.0", record{Malware: true, Range: "= 5.6.1"}, possible},
		{"npm", risk.Ranged, "^4.0.0", record{Malware: true, Range: "= 5.6.1"}, none},
		{"pip", risk.Ranged, ">=6", record{Malware: true, Range: "= 5.6.1"}, none},
	} {
		got := none
		if found := affecting(risk.Dependency{Ecosystem: c.ecosystem, Version: c.version, Pin: c.pin}, []record{c.record}); len(found) > 0 {
			got = map[bool]string{false: counts, true: possible}[found[0].Possible]
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
