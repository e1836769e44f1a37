package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
)

var must = testenv.Must

func newRun(t *testing.T, name string) (*Store, *Run) {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s, err := Open()
	must(t, err)
	r, err := s.NewRun(name)
	must(t, err)
	return s, r
}

func TestNameCannotSteerThePath(t *testing.T) {
	s, r := newRun(t, "../../\x1b/"+strings.Repeat("x", 300))
	if filepath.Dir(r.dir) != s.dir || strings.ContainsAny(filepath.Base(r.dir), ".\x1b") {
		t.Errorf("run is at %q", r.dir)
	}
}

func TestPrune(t *testing.T) {
	for name, tc := range map[string]struct {
		bounds bounds
		want   []string
	}{
		"by count":           {bounds{runs: 2, bytes: 1000}, []string{"1-live", "4", "5"}},
		"by size":            {bounds{runs: 9, bytes: 250}, []string{"1-live", "4", "5"}},
		"newest always kept": {bounds{runs: 9, bytes: 1}, []string{"1-live", "5"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := &Store{dir: t.TempDir()}
			for _, run := range []string{"0-crashed", "1-live", "2", "3", "4", "5"} {
				r := &Run{dir: filepath.Join(s.dir, run), store: s}
				must(t, os.Mkdir(r.dir, 0o700))
				if len(run) == 1 {
					must(t, r.SaveReport(make([]byte, 100)))
				}
			}
			old := time.Now().Add(-2 * abandonedAfter)
			must(t, os.Chtimes(filepath.Join(s.dir, "0-crashed"), old, old))

			entries, err := os.ReadDir(s.dir)
			must(t, err)
			s.prune(entries, tc.bounds)

			got, err := fs.Glob(os.DirFS(s.dir), "*")
			must(t, err)
			if !slices.Equal(got, tc.want) {
				t.Errorf("kept %q, want %q", got, tc.want)
			}
		})
	}
}

func TestEventLogIsBounded(t *testing.T) {
	_, r := newRun(t, "x")
	log, err := r.EventLog()
	must(t, err)
	log.room = 1
	for range 3 {
		log.Add("worktree", 0, probes.Event{Op: probes.Open, PID: 7, Path: "/a"})
	}
	must(t, log.Close())

	got, err := os.ReadFile(filepath.Join(r.dir, "events.jsonl"))
	must(t, err)
	const want = `{"schema":"skilltest.events/v1"}
{"sandbox":"worktree","step":0,"op":"open","pid":7,"path":"/a"}
{"omitted":2}
`
	if string(got) != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestKeptFilesAreInert(t *testing.T) {
	_, r := newRun(t, "x")
	kept, err := r.Keep("worktree")
	must(t, err)
	for _, f := range []wire.File{
		{Path: "/home/u/run.sh", Data: "x", Mode: 0o755 | fs.ModeSetuid},
		{Path: "/home/u/p/.git/config", Data: "x"},
		{Path: "/home/u/bare/HEAD", Data: "x"},
		{Path: "/home/u/out", Link: "/etc"},
		{Path: "../../escape", Data: "x"},
	} {
		must(t, kept.Add(f))
	}
	must(t, kept.Close())

	var got []string
	must(t, fs.WalkDir(os.DirFS(r.dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		info, err := d.Info()
		if err == nil && info.Mode()&^0o666 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		got = append(got, strings.TrimPrefix(name, "kept/worktree/"))
		return err
	}))
	want := []string{"escape", "home/u/bare/HEAD.kept", "home/u/out.link", "home/u/p/.git.kept/config", "home/u/run.sh", liveFile}
	if !slices.Equal(got, want) {
		t.Errorf("kept %q, want %q", got, want)
	}
}

func TestPruneSparesKeptRuns(t *testing.T) {
	s := &Store{dir: t.TempDir()}
	for _, name := range []string{"1-kept", "2", "3", "4-kept"} {
		r := &Run{dir: filepath.Join(s.dir, name), store: s}
		must(t, os.Mkdir(r.dir, 0o700), r.SaveReport([]byte("{}")))
		if len(name) > 1 {
			kept, err := r.Keep("worktree")
			must(t, err)
			must(t, kept.Close())
		}
	}
	entries, err := os.ReadDir(s.dir)
	must(t, err)
	s.prune(entries, bounds{runs: 1, bytes: 1000})
	if left, _ := fs.Glob(os.DirFS(s.dir), "*"); !slices.Equal(left, []string{"1-kept", "3", "4-kept"}) {
		t.Errorf("left %q", left)
	}
}
