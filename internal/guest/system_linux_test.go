package guest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/wire"
)

// A twoLayers is a system over plain folders, in which a test writes as an
// overlay would. The conformance suite has the real thing.
type twoLayers struct {
	*systemTracker
	t   *testing.T
	top string
}

func newTwoLayers(t *testing.T, image map[string]string) twoLayers {
	t.Helper()
	open := func(dir string) *os.File {
		f, err := os.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { f.Close() })
		return f
	}
	top, bottom := t.TempDir(), t.TempDir()
	fill(t, bottom, image)
	return twoLayers{newSystemTracker(Config{Home: wire.Home, Tmp: "/tmp", Machine: &Machine{Upper: open(top), Lower: open(bottom)}}), t, top}
}

func fill(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (l twoLayers) step(do func() error) (changes []string, cut bool) {
	l.t.Helper()
	l.begin()
	if err := do(); err != nil {
		l.t.Fatal(err)
	}
	list, cut := l.changes()
	for _, c := range list {
		changes = append(changes, fmt.Sprintf("%s %s %s", c.Kind, c.Name, c.Change))
	}
	return changes, cut
}

func (l twoLayers) writes(files map[string]string) (changes []string, cut bool) {
	l.t.Helper()
	return l.step(func() error { fill(l.t, l.top, files); return nil })
}

func TestSystemChanges(t *testing.T) {
	stanza := func(name, status, version string) string {
		return fmt.Sprintf("Package: %s\nStatus: install ok %s\nVersion: %s\n\n", name, status, version)
	}
	l := newTwoLayers(t, map[string]string{
		"etc/passwd": "root:x:0\nold:x:5\n", "etc/shadow": "root:*\n", "home/alex/a": "",
		"var/lib/dpkg/status": stanza("same", "installed", "1") + stanza("newer", "installed", "1") + stanza("gone", "installed", "1"),
	})
	got, cut := l.writes(map[string]string{
		"etc/passwd": "root:x:0\nnew:x:6\n", "etc/shadow": "root:hash\n", "etc/passwd-": "", "home/alex/b": "", "opt/a/b": "",
		"etc/cron.d/a": "", "etc/systemd/system/a.timer": "", "etc/systemd/system/b.wants/a.service": "",
		"var/lib/dpkg/status": stanza("same", "installed", "1") + stanza("newer", "installed", "2") + stanza("gone", "config-files", "1"),
	})
	want := []string{
		"package gone deleted", "package newer modified", "user new created", "user old deleted", "user root modified",
		"service a.service enabled", "scheduled job /etc/cron.d/a created", "scheduled job a.timer created",
		"file /etc/passwd modified", "file /etc/shadow modified", "file /opt/a/b created",
	}
	if !slices.Equal(got, want) || cut {
		t.Errorf("got  %q (cut: %t)\nwant %q", got, cut, want)
	}
	got, _ = l.step(func() error { return os.Remove(l.top + "/etc/cron.d/a") })
	if want := []string{"scheduled job /etc/cron.d/a deleted"}; !slices.Equal(got, want) {
		t.Errorf("the next step gave %q, want %q", got, want)
	}
}

func TestAFloodLeavesEtcOnTheList(t *testing.T) {
	files := map[string]string{"etc/z": ""}
	for i := range wire.MaxSystem {
		files["a/"+strconv.Itoa(i)], files["etc/cron.d/"+strconv.Itoa(i)] = "", ""
	}
	got, cut := newTwoLayers(t, nil).writes(files)
	if len(got) != wire.MaxSystem || !cut || !slices.Contains(got, "file /etc/z created") {
		t.Errorf("%d changes, from %q (cut: %t)", len(got), got[0], cut)
	}
}

func TestADatabaseIsOnlyEverAPlainFile(t *testing.T) {
	outside := t.TempDir()
	fill(t, outside, map[string]string{"passwd": "outsider:x:1\n"})
	for name, trap := range map[string]func(etc string) error{
		"a FIFO":          func(etc string) error { _ = os.Mkdir(etc, 0o755); return unix.Mkfifo(etc+"/passwd", 0o644) },
		"a link":          func(etc string) error { _ = os.Mkdir(etc, 0o755); return os.Symlink(outside+"/passwd", etc+"/passwd") },
		"a linked folder": func(etc string) error { return os.Symlink(outside, etc) },
	} {
		l := newTwoLayers(t, map[string]string{"etc/passwd": "root:x:0\n"})
		got, cut := l.step(func() error { return trap(l.top + "/etc") })
		if slices.Contains(got, "user outsider created") || slices.Contains(got, "user root deleted") || !cut {
			t.Errorf("%s gave %q (cut: %t)", name, got, cut)
		}
	}
}
