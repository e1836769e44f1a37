package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest"
)

const aboutFetching = "Fetching"

// fetchFlags have guardskills' names, and apply to every git server.
func fetchFlags(o *skilltest.ScanOptions) []cli.Flag {
	return []cli.Flag{
		quantity(&o.FetchTimeout, parseMilliseconds, aboutFetching, "github-timeout-ms", "give up on a server that is silent for `MS` (default: 15000)"),
		&cli.GenericFlag{Name: "github-retries", Category: aboutFetching, Usage: "after a passing fault, try `N` more times (default: 2)", Value: retries{o}},
		quantity(&o.FetchRetryBase, parseMilliseconds, aboutFetching, "github-retry-base-ms", "pause for `MS` before the first retry (default: 300)"),
	}
}

// withoutLogin hides the credentials of a URL that is quoted back as a misplaced word.
func withoutLogin(word string) string {
	scheme, rest, isURL := strings.Cut(word, "://")
	if at := strings.LastIndex(rest, "@"); isURL && at >= 0 {
		return scheme + "://***" + rest[at:]
	}
	return word
}

func parseMilliseconds(s string) (time.Duration, error) {
	n, err := strconv.ParseInt(s, 10, 32)
	if err != nil {
		return 0, errors.New("give a whole number of milliseconds")
	}
	return time.Duration(n) * time.Millisecond, nil
}

// retries is a flag for a count that may be zero.
type retries struct{ of *skilltest.ScanOptions }

func (r retries) Set(s string) error {
	n, err := strconv.Atoi(s)
	if err != nil || n < 0 {
		return errors.New("give a whole number, or 0 for none")
	}
	r.of.FetchRetries = &n
	return nil
}

func (r retries) String() string {
	if r.of == nil || r.of.FetchRetries == nil {
		return ""
	}
	return strconv.Itoa(*r.of.FetchRetries)
}
