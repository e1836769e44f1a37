package source

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/fetch/fetchtest"
	"github.com/skilltest/skilltest/skill"
)

const marketFile = ".claude-plugin/marketplace.json"

func market(entries ...string) string { return `{"plugins": [` + strings.Join(entries, ",") + `]}` }

func gitEntry(name, url, more string) string {
	return fmt.Sprintf(`{"name": %q, "source": {"source": "git-subdir", "url": %q%s}}`, name, url, more)
}

func gitmodules(pathsAndURLs ...string) (text string) {
	for i := 0; i < len(pathsAndURLs); i += 2 {
		text += fmt.Sprintf("[submodule %[1]q]\n\tpath = %[1]s\n\turl = %s\n", pathsAndURLs[i], pathsAndURLs[i+1])
	}
	return text
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func stagedNow() int {
	areas, _ := filepath.Glob(os.Getenv("XDG_CACHE_HOME") + "/skilltest/staging/*.partial")
	return len(areas)
}

// wantAll takes all of a source. Each subject is given as its place and then its
// files and what blocks it, or else the code of its failure.
func wantAll(t *testing.T, arg string, o Options, want ...string) {
	t.Helper()
	o.All, o.RetryBase = true, time.Millisecond
	src, err := Open(t.Context(), arg, o)
	must(t, err)
	var got []string
	var walk func(*Source)
	walk = func(src *Source) {
		defer src.Close()
		for _, s := range src.Picked {
			if !s.IsListing() {
				snapshot, err := s.Load()
				must(t, err)
				line := s.Place() + ":"
				for _, f := range snapshot.Files() {
					line += " " + filepath.Base(f.Path)
				}
				got = append(got, strings.TrimSuffix(line+" !"+blocking(snapshot), " !"))
			} else if part, err := s.Fetch(t.Context()); err != nil {
				got = append(got, s.Place()+": "+string(code(err)))
			} else {
				walk(part)
			}
		}
	}
	if walk(src); strings.Join(got, "\n") != strings.Join(want, "\n") || stagedNow() > 0 {
		t.Errorf("%d areas are left, and got\n%s\nwant\n%s", stagedNow(), strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func wantFetches(t *testing.T, server *fetchtest.Server, want int) {
	t.Helper()
	if got := server.Requests(); len(got) != 2*want {
		t.Errorf("got %v, want %d fetches", got, want)
	}
}

func TestEntriesAreFetched(t *testing.T) {
	server, kit, _ := gitHub(t)
	pinned := kit.Commit(fetchtest.Files{"a/old.md": "", "b/skills/s/SKILL.md": ""})
	kit.Commit(fetchtest.Files{"a/new.md": ""})
	at := `, "ref": "main", "sha": "` + pinned + `", "path": `
	dir := folder(t, map[string]string{
		marketFile: market(gitEntry("one", kit.URL, at+`"a"`), gitEntry("head", kit.URL, `, "path": "a"`), gitEntry("two", kit.URL, at+`"./b/"`)),
		".agents/plugins/marketplace.json": market(
			`{"name": "one", "source": {"source": "github", "repo": "acme/kit", "url": "acme/decoy"` + at + `"a"}, "hooks": {"Stop": [{"command": "true"}]}}`),
	})
	all := []string{"head: new.md", "one: marketplace-entry-1.json old.md", "two: SKILL.md", "two/skills/s: SKILL.md"}
	wantAll(t, dir, Options{}, all...)
	wantFetches(t, server, 2)
	wantAll(t, dir, Options{Shard: Shard{2, 3}}, all[1])
	wantFetches(t, server, 1)
	wantAll(t, dir, Options{Offline: true}, "head: NOT_FETCHED", "one: NOT_FETCHED", "two: NOT_FETCHED")
	wantAll(t, dir, Options{Permit: func(Repo) error { return fault.New(fault.Policy, "blocked", "") }},
		"head: POLICY_VIOLATION", "one: POLICY_VIOLATION", "two: POLICY_VIOLATION")
	wantFetches(t, server, 0)

	s, _, err := only(t, dir, Options{Skill: "two"})
	if must(t, err); s.Kind != skill.KindPlugin || s.Origin != skill.Remote || s.From != (Provenance{kit.URL + "#" + pinned, s.From.Repo, pinned, "b"}) {
		t.Errorf("got %+v", s)
	}
	wantFetches(t, server, 1)

	if s, _, err := only(t, dir, Options{Skill: "./two/skills/s"}); err != nil || s.ListedAt != "two/skills/s" {
		t.Errorf("got %+v, %v", s, err)
	}

	src, err := Open(t.Context(), dir, Options{All: true})
	must(t, err)
	defer src.Close()
	for i, kept := range []int{0, 1, 0} {
		part, err := src.Picked[i].Fetch(t.Context())
		must(t, err)
		if part.Close(); stagedNow() != kept {
			t.Errorf("after %s, %d repositories are kept", src.Picked[i].Name, stagedNow())
		}
	}
}

func TestHostileEntries(t *testing.T) {
	server, kit, commit := gitHub(t)
	kit.Commit(fetchtest.Files{"SKILL.md": "", "out": "-> " + folder(t, map[string]string{"SKILL.md": ""})})
	for text, want := range map[string]fault.Code{
		gitEntry("e", kit.FileURL, ""):                                   fault.SourceRefused,
		gitEntry("e", "../kit", ""):                                      fault.SourceRefused,
		gitEntry("e", kit.URL, `, "path": "../.."`):                      fault.BadInput,
		gitEntry("e", kit.URL, `, "path": "out"`):                        fault.SkillNotFound,
		gitEntry("e", kit.URL, `, "path": "SKILL.md"`):                   fault.SkillNotFound,
		gitEntry("e", kit.URL, `, "sha": "`+commit[:8]+`"`):              fault.BadRepo,
		`{"name": "e", "source": "../e"}`:                                fault.BadInput,
		`{"name": "e", "source": {"source": "npm", "package": "a/b"}}`:   fault.NotFetched,
		`{"name": "e", "source": {"source": "command", "command": "x"}}`: fault.NotFetched,
	} {
		hidden := strings.TrimSuffix(market(text), "}") + `, "PLUGINS": []}`
		wantAll(t, folder(t, map[string]string{marketFile: hidden}), Options{}, "e: "+string(want))
	}

	other := fetchtest.New(t)
	far := other.Repo("acme/far")
	far.Commit(fetchtest.Files{"a.md": ""})
	files := map[string]string{marketFile: market(gitEntry("far", far.URL, ""))}
	server.Repo("acme/market").Commit(files)
	server.Requests()
	wantAll(t, folder(t, files), Options{Trust: skill.Untrusted}, "far: SOURCE_REFUSED")
	wantAll(t, "acme/market", Options{Trust: skill.Trusted}, "far: SOURCE_REFUSED")
	byGit := folder(t, map[string]string{marketFile: market(gitEntry("far", strings.Replace(far.URL, "http", "git", 1), ""))})
	wantAll(t, byGit, Options{Trust: skill.Untrusted, Timeout: time.Second}, "far: SOURCE_REFUSED")
	server.Next(fetchtest.Status(302, "Location", far.URL+"/info/refs"))
	wantAll(t, folder(t, map[string]string{marketFile: market(gitEntry("moved", kit.URL, ""))}), Options{}, "moved: SOURCE_REFUSED")
	wantFetches(t, other, 0)

	t.Setenv("GITHUB_TOKEN", token)
	wantAll(t, folder(t, files), Options{}, "far: a.md")
	for _, r := range other.Requests() {
		if r.Password != "" {
			t.Errorf("another host got %+v", r)
		}
	}
}

func TestFetchingIsBounded(t *testing.T) {
	server, _, _ := gitHub(t)
	link := func(from, to string) {
		server.Repo("acme/" + from).Commit(fetchtest.Files{marketFile: market(gitEntry(to, "acme/"+to, ""))})
	}
	link("a", "b")
	link("b", "a")
	wantAll(t, "acme/a", Options{}, "b: marketplace.json", "b/a: marketplace.json")
	for i := range 5 {
		link(fmt.Sprint(i), fmt.Sprint(i+1))
	}
	wantAll(t, "acme/0", Options{}, "1: marketplace.json", "1/2: marketplace.json", "1/2/3: marketplace.json", "1/2/3/4: SOURCE_TOO_LARGE")

	var entries, want []string
	for i := range maxFetches + 1 {
		name := fmt.Sprintf("e%04d", i)
		entries, want = append(entries, gitEntry(name, "acme/"+name, "")), append(want, name+": POLICY_VIOLATION")
	}
	want[maxFetches] = "e1000: SOURCE_TOO_LARGE"
	wantAll(t, folder(t, map[string]string{marketFile: market(entries...)}), Options{Permit: func(Repo) error { return fault.New(fault.Policy, "blocked", "") }}, want...)

	server.Requests()
	down := fetchtest.Status(503)
	server.Next(down, down, down, down)
	wantAll(t, folder(t, map[string]string{marketFile: market(entries[:4]...)}), Options{Retries: new(0)},
		"e0000: GITHUB_TRANSIENT", "e0001: GITHUB_TRANSIENT", "e0002: GITHUB_TRANSIENT", "e0003: GITHUB_TRANSIENT")
	if got := len(server.Requests()); got != maxOutages {
		t.Errorf("a host that is down got %d requests", got)
	}
}

func TestOneSubjectDoesNotStandForAMarketplace(t *testing.T) {
	gitHub(t)
	self, far, sub := `{"name": "self", "source": "./"}`, gitEntry("far", "acme/kit", ""), `{"name": "sub", "source": "./p"}`
	for _, tt := range []struct {
		files map[string]string
		o     Options
		want  fault.Code
	}{
		{map[string]string{"SKILL.md": "", marketFile: market(self)}, Options{}, ""},
		{map[string]string{"p/a.md": "", marketFile: market(sub)}, Options{}, ""},
		{map[string]string{marketFile: market(far)}, Options{}, ""},
		{map[string]string{"SKILL.md": "", "example/" + marketFile: market(far)}, Options{}, ""},
		{map[string]string{"SKILL.md": "", marketFile: market(far)}, Options{OwnOnly: true, Warn: func(string) {}}, ""},
		{map[string]string{"SKILL.md": "", marketFile: market(far)}, Options{OwnOnly: true, Trust: skill.Untrusted}, fault.SkillAmbiguous},
		{map[string]string{"SKILL.md": "", marketFile: market(self, far)}, Options{}, fault.SkillAmbiguous},
		{map[string]string{"SKILL.md": "", marketFile: "{"}, Options{}, fault.SkillAmbiguous},
		{map[string]string{"SKILL.md": "", "p/a.md": "", marketFile: market(sub)}, Options{}, fault.SkillAmbiguous},
		{map[string]string{"s/far/SKILL.md": "", marketFile: market(far)}, Options{Skill: "far"}, fault.SkillAmbiguous},
		{map[string]string{"s/sub/SKILL.md": "", "p/a.md": "", marketFile: market(sub)}, Options{Skill: "sub"}, fault.SkillAmbiguous},
		{map[string]string{"s/SKILL.md": "", ".gitmodules": gitmodules("v", "../v")}, Options{}, fault.SkillAmbiguous},
	} {
		if _, _, err := only(t, folder(t, tt.files), tt.o); code(err) != tt.want {
			t.Errorf("%v with %+v: got %v, want %q", tt.files, tt.o, err, tt.want)
		}
	}
}

func TestSubmodulesAreFetchedOnceAndOnlySoDeep(t *testing.T) {
	server, kit, _ := gitHub(t)
	lib := server.Repo("acme/lib")
	commit := lib.Commit(fetchtest.Files{"end": ""})
	for range maxNesting {
		commit = lib.Commit(fetchtest.Files{"m": fetchtest.SubmoduleAt(commit), ".gitmodules": gitmodules("m", "./")})
	}
	kit.Commit(fetchtest.Files{
		"a/SKILL.md": "", "a/m": fetchtest.SubmoduleAt(commit), "b/SKILL.md": "", "b/m": fetchtest.SubmoduleAt(commit),
		".gitmodules": gitmodules("a/m", "../lib", "b/m", "../lib"),
	})
	const files = ": SKILL.md .gitmodules .gitmodules .gitmodules !m/m/m/m"
	wantAll(t, "acme/kit", Options{}, "a"+files, "b"+files)
	wantFetches(t, server, 1+maxNesting)

	var entries []string
	for i := range 8 {
		entries = append(entries, gitEntry(fmt.Sprint(i), kit.URL, `, "path": "`+[]string{".", "a", "b"}[i%3]+`"`))
	}
	src, err := Open(t.Context(), folder(t, map[string]string{marketFile: market(entries...)}), Options{All: true})
	must(t, err)
	defer src.Close()
	var working sync.WaitGroup
	for _, s := range src.Picked {
		working.Go(func() {
			part, err := s.Fetch(t.Context())
			if err == nil {
				defer part.Close()
				_, err = part.Picked[0].Load()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	if working.Wait(); stagedNow() > 0 {
		t.Error("the repository outlasts its entries")
	}
}

func TestASubmoduleDoesNotHideAClashOfNames(t *testing.T) {
	_, kit, commit := gitHub(t)
	kit.Commit(fetchtest.Files{"SKILL.md": "", "LIB": fetchtest.SubmoduleAt(commit), "lib/x.sh": "", ".gitmodules": gitmodules("LIB", kit.URL)})
	wantAll(t, "acme/kit", Options{}, ".: .gitmodules LIB SKILL.md !LIB")
}

func TestSubmodules(t *testing.T) {
	server, kit, _ := gitHub(t)
	deep := server.Repo("acme/deep").Commit(fetchtest.Files{"deep.sh": ""})
	lib := server.Repo("acme/lib")
	libCommit := lib.Commit(fetchtest.Files{"lib.sh": "", "d": fetchtest.SubmoduleAt(deep), ".gitmodules": gitmodules("d", "../deep")})
	lib.Commit(fetchtest.Files{"later.sh": ""})
	more := server.Repo("acme/more")
	moreCommit := more.Commit(fetchtest.Files{"x/SKILL.md": ""})
	kit.Commit(fetchtest.Files{
		"s/SKILL.md": "", "s/lib": fetchtest.SubmoduleAt(libCommit), "t/SKILL.md": "", "t/local": fetchtest.SubmoduleAt(libCommit),
		"vendor": fetchtest.SubmoduleAt(moreCommit), "p": fetchtest.SubmoduleAt(deep), "unknown": fetchtest.Submodule,
		".gitmodules": gitmodules("s/lib", lib.URL, "t/local", lib.FileURL, "vendor", more.URL, "p", server.URL+"/acme/deep"),
		marketFile:    market(`{"name": "plugin", "source": "./p"}`),
	})
	beside := []string{"p: deep.sh", "vendor/x: SKILL.md", "unknown: NOT_FETCHED"}
	wantAll(t, "acme/kit", Options{}, append([]string{"s: SKILL.md .gitmodules deep.sh lib.sh", "t: SKILL.md !local"}, beside...)...)
	wantAll(t, "acme/kit", Options{Offline: true}, "s: SKILL.md !lib", "t: SKILL.md !local", "p: NOT_FETCHED", "vendor: NOT_FETCHED", "unknown: NOT_FETCHED")
	for arg, commit := range map[string]string{"acme/kit@vendor": moreCommit, "acme/kit/vendor/x": kit.Git("", "rev-parse", "main")} {
		server.Requests()
		if s, _, err := only(t, arg, Options{}); err != nil || s.Name != "x" || s.From.Commit != commit {
			t.Errorf("%s: got %+v, %v", arg, s, err)
		}
		wantFetches(t, server, 2)
	}

	clone := filepath.Join(t.TempDir(), "clone")
	must(t, exec.Command("git", "clone", "--quiet", kit.FileURL, clone).Run())
	wantAll(t, clone, Options{}, append([]string{"s: SKILL.md !lib", "t: SKILL.md !local"}, beside...)...)
	wantAll(t, filepath.Join(clone, "s"), Options{}, ".: SKILL.md !lib")
	must(t, os.WriteFile(filepath.Join(clone, "s", "lib", "lib.sh"), nil, 0o644))
	wantAll(t, filepath.Join(clone, "s"), Options{}, ".: SKILL.md lib.sh")

	archive := filepath.Join(t.TempDir(), "kit.zip")
	kit.Git("", "archive", "--output", archive, "main")
	wantAll(t, archive, Options{}, "s: SKILL.md !lib", "t: SKILL.md !local", "p: NOT_FETCHED", "vendor: NOT_FETCHED")
}
