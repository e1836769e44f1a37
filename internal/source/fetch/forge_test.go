package fetch

import (
	"cmp"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

func TestForgePages(t *testing.T) {
	t.Setenv("GITHUB_API_URL", "")
	refs, names := map[string]plumbing.Hash{}, map[plumbing.Hash]string{}
	for _, name := range []string{"HEAD", "refs/heads/dev", "refs/heads/fix/a", "refs/heads/v1", "refs/tags/v1", "refs/heads/abc1234"} {
		id := plumbing.ComputeHash(plumbing.BlobObject, []byte(name))
		refs[name], names[id] = id, name
	}
	for text, want := range map[string]string{ // the repository, the ref and the path, or "" for a refusal
		"code.test/o/p/_git/r":                                       "/o/p/_git/r HEAD",
		"code.test/o/p/_git/r#dev":                                   "/o/p/_git/r refs/heads/dev",
		"code.test/o/p/_git/r?version=GBdev":                         "/o/p/_git/r refs/heads/dev",
		"code.test/o/p/_git/r?path=/n&version=GBfix%2Fa&_a=contents": "/o/p/_git/r refs/heads/fix/a n",
		"code.test/o/p/_git/r?version=GTv1":                          "/o/p/_git/r refs/tags/v1",
		"code.test/o/p/_git/r?version=GCabc1234":                     "/o/p/_git/r abc1234",
		"code.test/o/p/_git/r/commit/abc1234?refName=refs/heads/dev": "/o/p/_git/r abc1234",
		"code.test/o/p/_git/r?version=GTdev":                         "",
		"code.test/o/p/_git/r?version=dev":                           "",
		"code.test/o/p/_git/r?version=GB":                            "",
		"code.test/o/p/_git/r?version=GBdev&version=GBv1":            "",
		"code.test/o/p/_git/r?version=GBdev#v1":                      "",
		"code.test/o/p/_git/r/pullrequest/4":                         "",

		"code.test/o/r/src/branch/fix/a/n/SKILL.md?display=source#L3": "/o/r refs/heads/fix/a n/SKILL.md",
		"code.test/git/o/r/src/tag/v1":                                "/git/o/r refs/tags/v1",
		"code.test/o/r/src/commit/abc1234/n":                          "/o/r abc1234 n",
		"code.test/o/r/releases/tag/v1":                               "/o/r refs/tags/v1",

		"bitbucket.org/o/r/src/dev/n/":                              "/o/r refs/heads/dev n",
		"bitbucket.org/o/r/src/abc9999/n?at=fix%2Fa":                "/o/r abc9999 n",
		"bitbucket.org/o/r/src?at=dev":                              "/o/r refs/heads/dev",
		"bitbucket.org/o/r/src/dev/?at=v1":                          "",
		"bitbucket.org/o/r/pull-requests/4":                         "",
		"code.test/projects/K/repos/r/browse/n?at=refs%2Ftags%2Fv1": "/scm/k/r.git refs/tags/v1 n",
		"code.test/bb/users/me/repos/r/browse?at=dev#3-5":           "/bb/scm/~me/r.git refs/heads/dev",
		"code.test/projects/K/repos/r/browse?until=dev":             "",

		"code.test/g/r/-/tree/v1/n?ref_type=tags": "/g/r refs/tags/v1 n",
		"code.test/g/h/src/r.git":                 "/g/h/src/r.git HEAD",
		"github.com/o/r?tab=readme-ov-file":       "/o/r HEAD",
		"github.com/o/r?ref=dev":                  "",
		"code.test/r.git?h=dev":                   "",
		"code.test/r.git?a;h=dev":                 "",
	} {
		got := ""
		if a, err := Parse("https://" + text); err == nil {
			if to, err := (&fetcher{addr: a}).choose(refs); err == nil {
				got = strings.TrimSpace(a.url.Path + " " + cmp.Or(names[to.id], to.ref) + " " + cmp.Or(to.path, a.Path))
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"ssh://code.test/r?ref=dev", "file:///srv/r?version=GBdev"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%s: the query was dropped", text)
		}
	}
}
