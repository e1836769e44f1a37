package config_test

import (
	"path"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source"
)

func repo(s string) source.Repo {
	host, rest, _ := strings.Cut(s, "/")
	owner, name := path.Split(rest)
	return source.Repo{Host: host, Owner: strings.TrimSuffix(owner, "/"), Name: name}
}

func TestPermit(t *testing.T) {
	t.Setenv("GITHUB_API_URL", "")
	policy := func(s string) string { return `{"policy": {` + s + `}}` }
	acme := policy(`"allowedOwners": ["Acme"]`)
	for _, c := range []struct {
		files
		permits, refuses string
		notices          int
	}{
		{files{own: acme}, "github.com/acme/x www.github.com/ACME/x", "evil.test/acme/x github.com/acme2/x github.com/acme/../evil/x /acme/x", 0},
		{files{own: policy(`"allowedOwners": ["git.test/acme"], "allowedRepos": ["https://github.com/b/x.git"]`)},
			"git.test/acme/x github.com/b/x", "git.test/acme/sub/x github.com/acme/x github.com/b/y", 0},
		{files{own: policy(`"allowedOwners": ["acme"], "blockedRepos": ["acme/Bad"]`)}, "github.com/acme/x", "github.com/acme/bad github.com/ACME/bad.git", 0},
		{files{own: policy(`"blockedOwners": ["evil", "git.test:8080/bad"]`)}, "github.com/evil2/x github.com/bad/x",
			"github.com/Evil/x mirror.test/evil/x /srv/evil/x git.test./bad/sub/x github.com/a/../evil/x", 0},
		{files{own: policy(`"allowedOwners": ["file:///srv/git"]`)}, "/srv/git/x", "/tmp/srv/git/x github.com/srv/git", 0},

		{files{own: acme, found: policy(`"allowedOwners": ["acme", "evil"]`)}, "github.com/acme/x", "github.com/evil/x", 1},
		{files{own: acme, found: policy(`"allowedRepos": ["acme/x"]`)}, "github.com/acme/x", "github.com/acme/y", 0},
		{files{own: acme, found: policy(`"allowedOwners": []`)}, "github.com/acme/x", "github.com/evil/x", 0},
		{files{own: acme, named: policy(`"allowedOwners": ["b"], "allowedRepos": ["c/x"]`)}, "github.com/b/x github.com/c/x", "github.com/acme/x", 0},
		{files{own: policy(`"blockedOwners": ["evil"]`), found: policy(`"blockedOwners": []`)}, "github.com/a/x", "github.com/evil/x", 0},
		{files{own: policy(`"blockedOwners": ["evil"]`), found: policy(`"blockedOwners": ["b"]`)}, "github.com/a/x", "github.com/evil/x github.com/b/x", 0},
	} {
		got := c.must(t)
		if len(got.Notices) != c.notices {
			t.Errorf("%+v: notices %q", c.files, got.Notices)
		}
		for name := range strings.FieldsSeq(c.permits) {
			if err := got.Policy.Permit(repo(name)); err != nil {
				t.Errorf("%+v: %v", c.files, err)
			}
		}
		for name := range strings.FieldsSeq(c.refuses) {
			if err := got.Policy.Permit(repo(name)); err == nil || fault.From(err).Code != fault.Policy {
				t.Errorf("%+v: %s gave %v", c.files, name, err)
			}
		}
	}
}

func TestAShortEntryIsOnTheUsersGitHub(t *testing.T) {
	t.Setenv("GITHUB_API_URL", "https://git.test/api/v3")
	p := files{own: `{"policy": {"allowedOwners": ["acme"]}}`}.must(t).Policy
	if own, public := p.Permit(repo("git.test/acme/x")), p.Permit(repo("github.com/acme/x")); own != nil || public == nil {
		t.Errorf("got %v and %v", own, public)
	}
}

func TestTrusts(t *testing.T) {
	t.Setenv("GITHUB_API_URL", "")
	const commit = "0123456789abcdef0123456789abcdef01234567"
	p := files{own: `{"policy": {"trustedOwners": ["acme"], "blockedRepos": ["acme/bad"]}}`}.must(t).Policy
	for arg, want := range map[string]bool{
		"github.com/Acme/x":                  true,
		"github.com/acme/x#v1":               true,
		"evil.test/acme/x":                   false,
		"github.com/acme/bad":                false,
		"github.com/acme/x#" + commit:        false,
		"github.com/acme/x#refs/pull/7/head": false,
	} {
		name, _, _ := strings.Cut(arg, "#")
		if p.Trusts(source.Provenance{Source: arg, Repo: repo(name), Commit: commit}) != want {
			t.Errorf("%s: want %t", arg, want)
		}
	}
}
