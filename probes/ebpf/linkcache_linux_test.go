//go:build amd64 || arm64

package ebpf

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/skilltest/skilltest/probes"
)

func ownView(t *testing.T) *linkCache {
	t.Helper()
	v, err := openLinkCache(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { v.Close() })
	return v
}

func TestALinkOfAProcessIsNeverGuessed(t *testing.T) {
	for name, doubts := range map[string]int{
		"/proc/7/root": 0, "/proc/7/fd": 0, "/proc/7/task/7": 0,
		"/proc/7/cwd": 1, "/proc/7/fd/3": 1, "/proc/7/task/7/cwd": 1, "/proc/8/cwd": 1, "/proc/8/fd/3": 1,
	} {
		v := ownView(t)
		if v.readlinkFor(&record{bpfHead: bpfHead{Pid: 7}})(name); v.uncertain != doubts {
			t.Errorf("%s: %d doubts, want %d", name, v.uncertain, doubts)
		}
	}
}

func TestALinkSeenBeforeItsEventIsADoubt(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.Symlink("elsewhere", dir+"/link")
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		later  probes.Event
		doubts int
	}{
		{probes.Event{Op: probes.Symlink, Real: dir + "/link", To: "elsewhere"}, 1},
		{probes.Event{Op: probes.Rename, Real: "/other", RealTo: dir}, 1},
		{probes.Event{Op: probes.Symlink, Real: dir + "/other", To: "elsewhere"}, 0},
		{probes.Event{Op: probes.Delete, Real: dir + "/link"}, 0},
	} {
		v := ownView(t)
		v.readlinkFor(&record{})(dir + "/link")
		if v.apply(&c.later, false); v.uncertain != c.doubts {
			t.Errorf("%+v: %d doubts, want %d", c.later, v.uncertain, c.doubts)
		}
	}
}

func TestLinksAreNotForgottenInSilence(t *testing.T) {
	v := ownView(t)
	v.apply(&probes.Event{Op: probes.Symlink, Real: "/link", To: "target"}, false)
	for range maxEntries {
		v.apply(&probes.Event{Op: probes.Create, Real: "/brief"}, false)
		v.apply(&probes.Event{Op: probes.Delete, Real: "/brief"}, false)
	}
	if v.find("/link") == nil || v.uncertain != 0 {
		t.Errorf("folders that came and went displaced a link, with %d doubts", v.uncertain)
	}
	for i := range maxEntries {
		v.apply(&probes.Event{Op: probes.Create, Real: "/" + strconv.Itoa(i)}, false)
	}
	if v.uncertain != 1 {
		t.Errorf("%d doubts after starting again", v.uncertain)
	}
}
