package advisory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	maxAffects   = 6000 // escaped characters, which keeps a URL under 7,000
	maxBatch     = 1000 // packages, which is the API's limit
	maxPages     = 20
	maxPageBytes = 16 << 20
	maxRedirects = 3
	parallel     = 4 // batches
)

// No error includes the server's response or a URL, as either could contain the
// token.
var (
	errInterrupted = errors.New("the look-up was interrupted")
	errOtherHost   = errors.New("the API pointed to another host, which was not followed")
	errMalformed   = errors.New("the API's answer was not a list of advisories")
	errTooManyHops = errors.New("the API's answer did not end")
)

// A listing is an advisory as the API gives it.
type listing struct {
	ID              string `json:"ghsa_id"`
	Type            string
	Summary         string
	Severity        string
	WithdrawnAt     string `json:"withdrawn_at"`
	Vulnerabilities []struct {
		Package struct{ Ecosystem, Name string }
		Range   string `json:"vulnerable_version_range"`
		Fixed   string `json:"first_patched_version"`
	}
}

// fetch asks about the queries in batches. It caches each batch that was answered in full.
func (c *Client) fetch(ctx context.Context, queries []query) (map[query][]record, error) {
	found := map[query][]record{}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, batch := range batches(queries) {
		group.Go(func() error {
			// Malware is listed only when it is asked for. It goes first, as it matters most.
			listings, err := c.list(ctx, batch, "malware")
			if err == nil {
				var reviewed []listing
				reviewed, err = c.list(ctx, batch, "reviewed")
				listings = append(listings, reviewed...)
			}
			records := byPackage(listings, batch[0].ecosystem)
			mu.Lock()
			defer mu.Unlock()
			for _, q := range batch {
				if found[q] = records[canonical(q.ecosystem, q.name)]; err == nil {
					c.cache.put(q, found[q])
				}
			}
			return err
		})
	}
	return found, group.Wait()
}

// batches groups queries of one ecosystem into as few requests as hold them.
func batches(queries []query) (all [][]query) {
	var size int
	for _, q := range slices.SortedStableFunc(slices.Values(queries), func(a, b query) int { return strings.Compare(a.ecosystem, b.ecosystem) }) {
		length := len(url.QueryEscape(q.String() + ","))
		if last := len(all) - 1; last < 0 || all[last][0].ecosystem != q.ecosystem || size+length > maxAffects || len(all[last]) == maxBatch {
			all, size = append(all, nil), 0
		}
		all[len(all)-1] = append(all[len(all)-1], q)
		size += length
	}
	return all
}

func byPackage(listings []listing, ecosystem string) map[string][]record {
	records := map[string][]record{}
	for _, l := range listings {
		for _, v := range l.Vulnerabilities {
			if l.WithdrawnAt == "" && v.Package.Ecosystem == ecosystem {
				name := canonical(ecosystem, v.Package.Name)
				records[name] = append(records[name], record{l.ID, l.Summary, l.Severity, l.Type == "malware", v.Range, v.Fixed})
			}
		}
	}
	return records
}

// list returns every page of one type of advisory, or those before an error.
func (c *Client) list(ctx context.Context, batch []query, kind string) (all []listing, _ error) {
	affects := make([]string, len(batch))
	for i, q := range batch {
		affects[i] = q.String()
	}
	page := c.api.JoinPath("advisories")
	page.RawQuery = url.Values{
		"ecosystem": {batch[0].ecosystem}, "affects": {strings.Join(affects, ",")}, "type": {kind}, "per_page": {"100"},
	}.Encode()
	for range maxPages {
		listings, link, err := c.get(ctx, page)
		if all = append(all, listings...); err != nil || link == "" {
			return all, err
		}
		if page, err = page.Parse(link); err != nil || !c.isAPI(page) {
			return all, errOtherHost
		}
	}
	return all, errTooManyHops
}

func (c *Client) isAPI(u *url.URL) bool { return u.Scheme == c.api.Scheme && u.Host == c.api.Host }

func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	if !c.isAPI(next.URL) {
		return errOtherHost
	}
	if len(via) > maxRedirects {
		return errTooManyHops
	}
	return nil
}

// get returns one page, and the link to the next.
func (c *Client) get(ctx context.Context, page *url.URL) (listings []listing, next string, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return nil, "", errMalformed
	}
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	request.Header.Set("User-Agent", "skilltest")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, "", c.unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, "", c.refusal(response)
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxPageBytes)).Decode(&listings) != nil || listings == nil {
		return nil, "", errMalformed
	}
	return listings, nextLink(strings.Join(response.Header.Values("Link"), ",")), nil
}

func (c *Client) unreachable(err error) error {
	for _, own := range []error{errOtherHost, errTooManyHops} {
		if errors.Is(err, own) {
			return own
		}
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%s could not be reached: %w", c.api.Host, cause.Err)
	}
	return fmt.Errorf("no valid connection to %s could be made", c.api.Host)
}

func (c *Client) refusal(r *http.Response) error {
	wait, _ := strconv.Atoi(r.Header.Get("Retry-After"))
	spent := r.Header.Get("X-RateLimit-Remaining") == "0"
	if r.StatusCode == http.StatusUnauthorized && c.token != "" {
		return errors.New("GitHub refused the token; renew or unset GITHUB_TOKEN and GH_TOKEN")
	}
	if r.StatusCode != http.StatusTooManyRequests && (r.StatusCode != http.StatusForbidden || !spent && wait == 0) {
		return fmt.Errorf("%s answered with status %d", c.api.Host, r.StatusCode)
	}
	if reset, err := strconv.ParseInt(r.Header.Get("X-RateLimit-Reset"), 10, 64); wait == 0 && spent && err == nil {
		wait = int(time.Until(time.Unix(reset, 0)).Seconds())
	}
	advice := fmt.Sprintf("try again in %d min", max((wait+59)/60, 1))
	if c.token == "" {
		advice += ", or set GITHUB_TOKEN for a higher limit"
	}
	return errors.New("GitHub's rate limit is used up; " + advice)
}

// nextLink returns the target of rel="next". A target may hold commas.
func nextLink(header string) string {
	for link := range strings.SplitSeq(header, "<") {
		if target, parameters, _ := strings.Cut(link, ">"); strings.Contains(parameters, `rel="next"`) {
			return target
		}
	}
	return ""
}
