package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
)

const (
	service      = "git-upload-pack"
	maxRedirects = 5
)

// An httpLink speaks git's smart HTTP protocol. It follows redirects itself,
// to decide on the policy and the credentials anew at each.
type httpLink struct {
	*fetcher
	at       url.URL // the repository, after redirects
	badToken bool    // the server refused it
	body     io.Closer
}

func (l *httpLink) references(ctx context.Context) (io.Reader, error) {
	for range maxRedirects + 1 {
		res, err := l.send(ctx, http.MethodGet, "/info/refs", nil)
		if err != nil {
			return nil, err
		}
		switch {
		case res.code/100 == 3:
			if err := l.follow(res.header.Get("Location")); err != nil {
				return nil, err
			}
		case res.code == http.StatusUnauthorized && l.addr.login == nil && l.login() != nil:
			l.badToken = true // an expired token must not bar a public repository
		case res.code != http.StatusOK:
			return nil, l.refusal(res)
		case !strings.HasPrefix(res.header.Get("Content-Type"), "application/x-"+service+"-advertisement"):
			return nil, l.fail(fault.RepoNotFound, "what answers there is not a git server", "give the URL that git clone takes; download an archive first")
		default:
			return res.body, nil
		}
	}
	return nil, l.fail(fault.RepoUnknown, "the server redirects without end", "check that git can clone it")
}

func (l *httpLink) pack(ctx context.Context, request []byte) (io.Reader, error) {
	res, err := l.send(ctx, http.MethodPost, "/"+service, request)
	if err == nil && res.code != http.StatusOK {
		err = l.refusal(res)
	}
	return res.body, err
}

func (l *httpLink) close() error {
	if l.body != nil {
		_ = l.body.Close() // it was only read
	}
	return nil
}

// A response can be read until the link's next request.
type response struct {
	code   int
	header http.Header
	body   io.Reader
}

func (l *httpLink) send(ctx context.Context, method, path string, body []byte) (response, error) {
	_ = l.close()
	to := l.at
	if to.Path += path; method == http.MethodGet {
		to.RawQuery = "service=" + service
	}
	req, err := http.NewRequestWithContext(ctx, method, to.String(), bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	req.Header.Set("User-Agent", "git/skilltest") // some servers speak git only to "git/"
	if method == http.MethodPost {
		req.Header.Set("Content-Type", "application/x-"+service+"-request")
		req.Header.Set("Accept", "application/x-"+service+"-result")
	}
	if login := l.login(); login != nil {
		password, _ := login.Password()
		req.SetBasicAuth(login.Username(), password)
		l.secrets = append(l.secrets, base64.StdEncoding.EncodeToString([]byte(login.Username()+":"+password)), cmp.Or(password, login.Username(), "***"))
	}
	res, err := l.roundTrip(req) //nolint:bodyclose // the link closes it
	if err != nil {
		return response{}, l.unreachable(err)
	}
	l.body = res.Body
	return response{res.StatusCode, res.Header, res.Body}, nil
}

// login returns the credentials for the present server: those of the URL for
// its own origin, and the environment's token for GitHub's.
func (l *httpLink) login() *url.Userinfo {
	site, err := gitHub()
	token := strings.TrimSpace(cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")))
	switch {
	case !IsSecure(&l.at) || !sameOrigin(&l.at, &l.addr.url):
		return nil
	case l.addr.login != nil:
		return l.addr.login
	case err == nil && token != "" && !l.badToken && sameOrigin(&l.at, &site):
		return url.UserPassword("x-access-token", token)
	}
	return nil
}

// follow moves to the repository that a redirect names, if that is permitted.
func (l *httpLink) follow(location string) error {
	from := l.at
	from.Path += "/info/refs"
	to, err := from.Parse(location)
	if err != nil || location == "" || !strings.HasSuffix(to.Path, "/info/refs") {
		return l.fail(fault.RepoAuth, "the server redirects to a page, perhaps to sign in", "check the address, and give credentials in the URL or use ssh")
	}
	to.User, to.Path = nil, strings.TrimSuffix(to.Path, "/info/refs")
	if to.Scheme != "https" && to.Scheme != from.Scheme || normalise(to) != nil || checkName(to) != nil {
		return l.fail(fault.RepoUnknown, "the server redirects to an address that is not safe to follow", "give the repository's present address")
	}
	l.at = *to
	return l.permit(repoAt(to))
}

// refusal explains a status. It shows no body, which could repeat a credential.
func (l *httpLink) refusal(res response) error {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", res.code, http.StatusText(res.code)))
	wait := retryAfter(res.header)
	access := "for a private repository, set GITHUB_TOKEN if it is on GitHub, or else use ssh or credentials in the URL"
	if l.badToken || l.login() != nil {
		access = "check that the token has not expired and may read the repository"
	}
	switch code := res.code; {
	case code == http.StatusTooManyRequests, code == http.StatusForbidden && (wait > 0 || res.header.Get("X-Ratelimit-Remaining") == "0"):
		hint := "try again later"
		if wait > 0 {
			hint = fmt.Sprintf("try again in %v", wait.Round(time.Second))
		}
		if l.login() == nil {
			hint += "; on GitHub, setting GITHUB_TOKEN raises the limit"
		}
		return passing{l.fail(fault.RepoRateLimit, "the server's rate limit was reached", hint), wait}
	case code == http.StatusUnauthorized && !l.badToken && l.login() == nil:
		return l.fail(fault.RepoAuth, "it is private or does not exist", "check the name; "+access)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return l.fail(fault.RepoAuth, "access was refused ("+status+")", access)
	case code == http.StatusNotFound, code == http.StatusGone:
		return l.fail(fault.RepoNotFound, "there is no such repository", "check the name; "+access)
	case code == http.StatusRequestTimeout, code >= 500 && code != http.StatusNotImplemented:
		return passing{l.fail(fault.RepoTransient, "the server answered "+status, "try again later, or raise --github-retries"), wait}
	}
	return l.fail(fault.RepoUnknown, "the server answered "+status, "check that git can clone it")
}

// retryAfter returns how long the server asks to be left alone, or zero.
func retryAfter(h http.Header) time.Duration {
	if seconds, err := strconv.ParseUint(h.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(0, time.Until(when))
	}
	if reset, err := strconv.ParseInt(h.Get("X-Ratelimit-Reset"), 10, 64); err == nil && h.Get("X-Ratelimit-Remaining") == "0" {
		return max(0, time.Until(time.Unix(reset, 0)))
	}
	return 0
}
