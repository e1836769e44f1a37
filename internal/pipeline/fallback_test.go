package pipeline

import (
	"context"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

func TestFallback(t *testing.T) {
	noVM := host{"worktree": full, "docker": full, "vm": absent}
	onlyWorktree := host{"worktree": full, "docker": absent, "vm": absent}
	for name, tc := range map[string]struct {
		host           host
		named, offered string
		least          risk.Tier
		accepts, runs  bool
	}{
		"the strongest at hand": {host: noVM, offered: "docker", accepts: true, runs: true},
		"past a missing one":    {host: onlyWorktree, offered: "worktree", accepts: true, runs: true},
		"declined":              {host: noVM, offered: "docker"},
		"never below policy":    {host: onlyWorktree, least: risk.Medium, accepts: true},
		"never for a named one": {host: noVM, named: "vm", accepts: true},
	} {
		t.Run(name, func(t *testing.T) {
			offered := "nothing"
			r := &Runner{Sandbox: tc.named, Unavailable: func(_ context.Context, _ *report.Report, _ *fault.Error, fallback string) bool {
				offered = fallback
				return tc.accepts
			}}
			r.Config.Policy.MinIsolation = tc.least
			for name, features := range tc.host {
				r.Drivers = append(r.Drivers, checkOnly{name: name, features: features})
			}
			j := &job{Runner: r, redactor: new(redactor)}
			j.assessment = &risk.Assessment{Isolation: risk.Isolation{Recommended: "vm"}}
			j.report = &report.Report{Skill: "x", Decision: risk.Decision{Level: risk.Warning}}

			driver, weaker, err := j.firstSandbox(t.Context())

			switch {
			case offered != tc.offered:
				t.Errorf("offered %q, want %q", offered, tc.offered)
			case tc.runs && (err != nil || !weaker || driver.Name() != offered):
				t.Errorf("got %v, weaker %v, %v", driver, weaker, err)
			case !tc.runs && (err == nil || fault.From(err).Code != fault.NoSandbox || !strings.Contains(err.Error(), "x is WARNING")):
				t.Errorf("got %v, %v", driver, err)
			}
		})
	}
}
