// Package advisory looks packages up in GitHub's advisory database.
//
// Only the names of public packages and their exact versions leave the machine.
// Whatever goes wrong, the result says what was not checked and why.
package advisory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/module"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/fetch"
	"github.com/skilltest/skilltest/risk"
)

const (
	defaultAPI    = "https://api.github.com"
	defaultTTL    = 24 * time.Hour
	lookupTimeout = 5 * time.Second

	// failureBackoff is how long a failure is remembered, so that a source with
	// many skills does not wait for a dead server, or hit a rate limit, once
	// for each.
	failureBackoff = time.Minute
)

// A Client looks packages up. It is safe for concurrent use, and one serves all
// the skills of a command.
type Client struct {
	api       *url.URL
	token     string
	goPrivate string
	timeout   time.Duration
	http      *http.Client
	cache     *store

	mu       sync.Mutex
	failure  error
	failedAt time.Time
}

// FromEnv returns a client that follows GITHUB_API_URL, GITHUB_TOKEN or
// GH_TOKEN, SKILL_SAFETY_CACHE_TTL and GOPRIVATE.
func FromEnv() (*Client, error) {
	api, err := url.Parse(cmp.Or(os.Getenv("GITHUB_API_URL"), defaultAPI))
	if err != nil || api.Host == "" || api.User != nil || api.Scheme != "https" && api.Scheme != "http" {
		return nil, fault.New(fault.Usage, "GITHUB_API_URL is not an HTTP URL without credentials", "unset it, or set it like "+defaultAPI)
	}
	ttl := defaultTTL
	if text := os.Getenv("SKILL_SAFETY_CACHE_TTL"); text != "" {
		seconds, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return nil, fault.New(fault.Usage, fmt.Sprintf("SKILL_SAFETY_CACHE_TTL is %q, which is not a number of seconds", text),
				"unset it for 24 hours, or set it to 0 for no cache")
		}
		ttl = time.Duration(min(seconds, math.MaxInt32)) * time.Second
	}
	c := &Client{api: api, goPrivate: os.Getenv("GOPRIVATE"), timeout: lookupTimeout, cache: newStore(api.String(), ttl)}
	if fetch.IsSecure(api) {
		c.token = strings.TrimSpace(cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")))
	}
	c.http = &http.Client{CheckRedirect: c.checkRedirect}
	return c, nil
}

// A query identifies one package version to look up. It is also the cache key.
type query struct {
	ecosystem, name string
	version         string // "" asks about every version
}

func queryOf(d risk.Dependency) query {
	q := query{ecosystem: d.Ecosystem, name: d.Name}
	if d.Ecosystem == "pip" {
		q.name = strings.ToLower(d.Name)
	}
	if d.Pin == risk.Pinned {
		q.version = d.Version
	}
	return q
}

func (q query) String() string { return strings.TrimSuffix(q.name+"@"+q.version, "@") }

// Check looks the dependencies up, in 5 s at most.
func (c *Client) Check(ctx context.Context, dependencies []risk.Dependency) risk.Advisories {
	public := slices.DeleteFunc(slices.Clone(dependencies), func(d risk.Dependency) bool {
		return d.Pin == risk.Unvetted || d.Ecosystem == "go" && module.MatchPrefixPatterns(c.goPrivate, d.Name)
	})
	answers := map[query][]record{}
	var missing []query
	for _, d := range public {
		q := queryOf(d)
		if _, seen := answers[q]; seen {
			continue
		}
		records, ok := c.cache.get(q)
		if answers[q] = records; !ok {
			missing = append(missing, q)
		}
	}

	var gaps []string
	fetched, err := c.fetchUnlessFailing(ctx, missing)
	if maps.Copy(answers, fetched); err != nil {
		gaps = append(gaps, err.Error())
	}
	if n := len(dependencies) - len(public); n > 0 {
		gaps = append(gaps, fmt.Sprintf("no advisory covers a package from a URL or a private index, of which there are %d", n))
	}
	result := risk.Advisories{NotChecked: strings.Join(gaps, "; ")}
	for _, d := range public {
		result.Found = append(result.Found, affecting(d, answers[queryOf(d)])...)
	}
	return result
}

// fetchUnlessFailing fetches the queries, unless a look-up failed within
// failureBackoff. It may return partial results with an error, whose text is
// safe to show.
func (c *Client) fetchUnlessFailing(ctx context.Context, queries []query) (map[query][]record, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	c.mu.Lock()
	failure, since := c.failure, time.Since(c.failedAt)
	c.mu.Unlock()
	if failure != nil && since < failureBackoff {
		return nil, failure
	}

	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	found, err := c.fetch(limited, queries)
	switch {
	case err == nil:
		return found, nil
	case ctx.Err() != nil:
		return found, errInterrupted
	case limited.Err() != nil:
		err = fmt.Errorf("%s did not answer in full within %g s", c.api.Host, c.timeout.Seconds())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failure, c.failedAt = err, time.Now()
	return found, err
}
