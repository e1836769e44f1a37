package skill_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/skill"
)

// files maps paths to contents. "-> target" is a link.
type files map[string]string

func (f files) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range f {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, link := strings.CutPrefix(data, "-> "); !link {
			must(t, os.WriteFile(name, []byte(data), 0o644))
		} else if err := os.Symlink(target, name); err != nil {
			testenv.Missing(t, "links cannot be made: "+err.Error())
		}
	}
	return dir
}

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, data := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(data)}
		if target, link := strings.CutPrefix(data, "-> "); link {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

var must = testenv.Must

func load(t *testing.T, dir string, limits skill.Limits) *skill.Snapshot {
	t.Helper()
	s, err := skill.Load(skill.Location{Dir: dir}, limits)
	must(t, err)
	return s
}

func fromFS(tb testing.TB, fsys fs.FS) *skill.Snapshot {
	tb.Helper()
	s, err := skill.FromFS("folder", fsys, skill.Limits{})
	must(tb, err)
	return s
}

func wantFiles(t *testing.T, s *skill.Snapshot, want string) {
	t.Helper()
	var got []string
	for _, f := range s.Files() {
		got = append(got, f.Path)
	}
	if strings.Join(got, " ") != want {
		t.Errorf("files %q, want %q", got, want)
	}
}

// wantUnread takes the paths, each with a "!" if it blocks.
func wantUnread(t *testing.T, s *skill.Snapshot, want string) {
	t.Helper()
	var got []string
	for _, u := range s.Unread() {
		got = append(got, u.Path+map[bool]string{true: "!"}[u.Blocking])
	}
	if strings.Join(got, " ") != want {
		t.Errorf("unread %+v, want %q", s.Unread(), want)
	}
}

func TestEverythingButGitBelongs(t *testing.T) {
	content := files{"SKILL.md": "a", ".gitignore": "*", ".hidden/a": "", "inner/SKILL.md": "", "inner/.git/HEAD": "", "node_modules/a/b.js": ""}
	plain := fromFS(t, content.fs())
	content[".git/HEAD"] = "ref"
	s := load(t, content.write(t), skill.Limits{})
	wantFiles(t, s, ".gitignore .hidden/a SKILL.md inner/.git/HEAD inner/SKILL.md node_modules/a/b.js")
	wantUnread(t, s, ".git")
	if s.Digest() != plain.Digest() {
		t.Error("a clone on disk and its files in memory have different digests")
	}
	wantFiles(t, fromFS(t, files{"SKILL.md": "", ".git/run.sh": "no repository"}.fs()), ".git/run.sh SKILL.md")
}

func TestGitIsNoHidingPlace(t *testing.T) {
	content := files{".git/HEAD": "ref", ".git/x/run.sh": "", ".git/hooks/pre-commit": ""}
	for text, want := range map[string]string{
		"bash .git/x/run.sh":                     ".git .git/x/run.sh!",
		"See .git/HEAD and .git/none, or .git/x": ".git",
	} {
		content["SKILL.md"] = text
		wantUnread(t, fromFS(t, content.fs()), want)
	}
}

func TestSnapshotNeverChanges(t *testing.T) {
	dir := files{"SKILL.md": "---\nallowed-tools: Read\nmetadata: {a: b}\n---\n"}.write(t)
	s := load(t, dir, skill.Limits{})
	must(t, os.WriteFile(filepath.Join(dir, "SKILL.md"), nil, 0o644))
	s.Files()[0].Data = ""
	s.FrontMatter().AllowedTools[0] = "Bash"
	clear(s.FrontMatter().Metadata)
	if main, _ := s.Main(); main.Data == "" || s.FrontMatter().AllowedTools[0] != "Read" || s.FrontMatter().Metadata["a"] != "b" {
		t.Errorf("changed to %+v, %+v", main, s.FrontMatter())
	}
}

func TestLinks(t *testing.T) {
	dir := files{
		"secret": "decoy", "s/docs/main.md": "---\nname: linked\n---\n", "s/SKILL.md": "-> docs/main.md",
		"s/absolute": "-> /nowhere", "s/dangling": "-> none", "s/here": "-> .", "s/loop": "-> loop", "s/out": "-> ../secret",
		"s/sly": "-> here/../secret", "s/unmade": "-> none/../../secret",
	}.write(t)
	s := load(t, filepath.Join(dir, "s"), skill.Limits{})
	wantUnread(t, s, "absolute! dangling loop out! sly! unmade!")
	if f, _ := s.File("out"); f != (skill.File{Path: "out", Link: "../secret"}) {
		t.Errorf("the link is %+v", f)
	}
	if main, _ := s.Main(); main.Path != "docs/main.md" || s.Name() != "linked" {
		t.Errorf("%s has the main file %+v", s.Name(), main)
	}
}

func TestUnreadableInstructionsBlock(t *testing.T) {
	for _, data := range []string{"-> ../secret", strings.Repeat("\x00\x01\x02", 99)} {
		wantUnread(t, fromFS(t, files{"SKILL.md": data}.fs()), "SKILL.md!")
	}
}

func TestLimits(t *testing.T) {
	dir := files{"SKILL.md": "123456", "a-large": "1234567890", "b-middling": "12345", "c-small": "1"}.write(t)
	for _, tt := range []struct {
		limits              skill.Limits
		read, unread, names string
	}{
		{skill.Limits{FileBytes: 10, AuxFiles: 3, TotalFiles: 4, TotalBytes: 22}, "SKILL.md a-large b-middling c-small", "", ""},
		{skill.Limits{FileBytes: 9}, "SKILL.md b-middling c-small", "a-large!", "9 bytes a file (--max-file-bytes)"},
		{skill.Limits{FileBytes: 5}, "b-middling c-small", "SKILL.md! a-large!", "--max-file-bytes"},
		{skill.Limits{AuxFiles: 1}, "SKILL.md c-small", "a-large! b-middling!", "--max-aux-files"},
		{skill.Limits{TotalFiles: 1}, "SKILL.md", "a-large! b-middling! c-small!", "--max-total-files"},
		{skill.Limits{TotalBytes: 21}, "SKILL.md b-middling c-small", "a-large!", "21 bytes a skill"},
	} {
		s := load(t, dir, tt.limits)
		wantFiles(t, s, tt.read)
		wantUnread(t, s, tt.unread)
		if !strings.Contains(fmt.Sprint(s.Unread()), tt.names) {
			t.Errorf("%+v does not name %s", s.Unread(), tt.names)
		}
	}
}

func TestCrowdsAndDepths(t *testing.T) {
	crowd := files{"SKILL.md": ""}
	for i := range 100 {
		crowd[fmt.Sprintf("f%02d", i)] = ""
	}
	s, err := skill.FromFS("crowd", crowd.fs(), skill.Limits{AuxFiles: 10})
	must(t, err)
	if u := s.Unread(); len(u) != 5 || !strings.HasSuffix(u[4].Reason, "with 85 more") {
		t.Errorf("unread: %+v", u)
	}
	deep := fromFS(t, files{"SKILL.md": "", strings.Repeat("d/", 100) + "f": ""}.fs())
	wantUnread(t, deep, strings.Repeat("d/", 64)+"d!")
}

// locked refuses to open some paths, as permissions would for anyone but root.
type locked struct{ fs.FS }

func (l locked) Open(name string) (fs.File, error) {
	if strings.HasPrefix(name, "locked") {
		return nil, fs.ErrPermission
	}
	return l.FS.Open(name)
}

func TestUnreadableFiles(t *testing.T) {
	s := fromFS(t, locked{files{"SKILL.md": "", "locked.sh": "", "locked/a": ""}.fs()})
	wantFiles(t, s, "SKILL.md")
	wantUnread(t, s, "locked! locked.sh!")
}

func TestLoadErrors(t *testing.T) {
	dir := files{"SKILL.md/a": ""}.write(t)
	for dir, want := range map[string]fault.Code{dir: fault.SkillNotFound, filepath.Join(dir, "none"): fault.BadInput} {
		if _, err := skill.Load(skill.Location{Dir: dir}, skill.Limits{}); err == nil || fault.From(err).Code != want {
			t.Errorf("%s: got %v, want %s", dir, err, want)
		}
	}
}

func TestNameIsOnePathElement(t *testing.T) {
	for _, name := range []string{"../../x", "..", `a\b`, `""`, strings.Repeat("a", 300)} {
		if got := fromFS(t, files{"skill.md": "---\nname: " + name + "\n---\n"}.fs()).Name(); got != "folder" {
			t.Errorf("name: %s gave %q", name, got)
		}
	}
}

// Digests are stored, so this value must never change. It is that of:
//
//	printf 'skilltest.snapshot/v1\nfile 8 3\nSKILL.mdhi\nlink 1 6\nlrun.shexec 6 2\nrun.shls' | sha256sum
func TestDigestGolden(t *testing.T) {
	fsys := files{"SKILL.md": "hi\n", "l": "-> run.sh", "run.sh": "ls"}.fs()
	fsys["run.sh"].Mode = 0o700
	const want = "sha256:6bf786defe769f1ac0be362ea1380b8d777c652f54e527b28d3d2e2ea7513740"
	if got := fromFS(t, fsys).Digest(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDigestsAreEqualOnlyForEqualFiles(t *testing.T) {
	// So few pieces that equal snapshots, and near misses, are common.
	data := rapid.SampledFrom([]string{"", "a", "b", "-> a", "file 1 0\nb"})
	content := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "ab"}), data, 0, 2)
	rapid.Check(t, func(r *rapid.T) {
		var s [2]*skill.Snapshot
		for i := range s {
			fsys := files(content.Draw(r, "files")).fs()
			fsys["SKILL.md"] = &fstest.MapFile{Mode: rapid.SampledFrom([]fs.FileMode{0o644, 0o600, 0o755}).Draw(r, "mode")}
			s[i] = fromFS(t, fsys)
		}
		if slices.Equal(s[0].Files(), s[1].Files()) != (s[0].Digest() == s[1].Digest()) {
			r.Fatalf("%v and %v", s[0].Files(), s[1].Files())
		}
	})
}

func TestTrust(t *testing.T) {
	for _, o := range []skill.Origin{skill.Local, skill.Remote, skill.Archive, ""} {
		if !o.Trusted(skill.Trusted) || o.Trusted(skill.Untrusted) || o.Trusted(skill.ByOrigin) != (o == skill.Local) {
			t.Errorf("wrong trust in the origin %q", o)
		}
	}
}
