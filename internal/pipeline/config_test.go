package pipeline_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/policy/config"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/skill"
)

func TestTrustedOwners(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("GITHUB_API_URL", "")
	file := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(file, []byte(`{"policy": {"trustedOwners": ["acme"]}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := config.Load(config.Options{File: file})
	if err != nil {
		t.Fatal(err)
	}
	found, err := skill.Discover("../../examples/word-count")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		owner   string
		trust   skill.Trust
		credits int
	}{{"acme", skill.ByOrigin, 20}, {"other", skill.ByOrigin, 0}, {"acme", skill.Untrusted, 0}} {
		subject := source.At(found[0], skill.Remote, skill.Limits{})
		subject.From = source.Provenance{Repo: source.Repo{Host: "github.com", Owner: c.owner, Name: "skills"}, Commit: "0123456789"}
		r, err := pipeline.Scanner{Config: settings, Trust: c.trust}.Scan(t.Context(), subject)
		if err != nil {
			t.Fatal(err)
		}
		if r.Trusted || r.Decision.Breakdown.TrustCredits != c.credits || r.Isolation.Recommended != "vm" {
			t.Errorf("%+v: trusted %t, %+v, %+v", c, r.Trusted, r.Decision.Breakdown, r.Isolation)
		}
	}
}
