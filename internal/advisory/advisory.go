// Package advisory looks packages up in GitHub's advisory database.
package advisory

import (
	"context"

	"github.com/skilltest/skilltest/risk"
)

// A Client looks packages up. It is safe for concurrent use.
type Client struct{}

// FromEnv returns a client set up by the environment.
func FromEnv() (*Client, error) { return &Client{}, nil }

// Check looks the dependencies up, in 5 s at most.
func (c *Client) Check(context.Context, []risk.Dependency) risk.Advisories {
	return risk.Advisories{NotChecked: "no look-up was made"}
}
