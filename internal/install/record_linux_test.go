package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/report"
)

func TestNamesThatAreNotUTF8(t *testing.T) {
	w := newWorld(t) + "/caf\xe9"
	must(t, os.MkdirAll(w.path("project"), 0o755))
	for _, version := range []string{"d\xe9j\xe0", "d\xe8j\xe0"} {
		digest := publish(t, w.path("src"), version)
		_, err := w.add(t.Context(), w.path("src"), func(in *Installer) { in.Flags.Yes = true })
		must(t, err)
		w.wantWhole(t, digest)
		w.wantTidy(t)
	}
}

func TestNoInstallStaysWithoutItsRecord(t *testing.T) {
	w := newWorld(t)
	publish(t, w.path("src"), "one")
	_, err := w.add(t.Context(), w.path("src"), func(in *Installer) {
		in.checkpoint = func() { // a folder takes the record's name
			proposals, _ := filepath.Glob(w.path("state/skilltest/installed/*.proposed"))
			for _, p := range proposals {
				must(t, os.MkdirAll(strings.TrimSuffix(p, ".proposed"), 0o700))
			}
		}
	})
	if err == nil || exists(w.targets()[0]) || exists(w.targets()[1]) {
		t.Errorf("the skill stayed, with the error %v", err)
	}
}

func TestAnEditDuringTheInstallKeepsTheRecord(t *testing.T) {
	w := newWorld(t)
	publish(t, w.path("src"), "one")
	var installer *Installer
	_, err := w.add(t.Context(), w.path("src"), func(in *Installer) {
		installer, in.checkpoint = in, func() { _ = os.WriteFile(filepath.Join(w.targets()[0], "new.txt"), nil, 0o644) }
	})
	must(t, err)
	if record, err := installer.ledger.Get(w.targets()[0]); record == nil {
		t.Errorf("no record: %v", err)
	}
}

func TestPrivateFilesStayPrivate(t *testing.T) {
	w := newWorld(t)
	installed := func(name string) string { return filepath.Join(w.targets()[0], name) }
	add := func(outcome report.InstallOutcome, private ...string) {
		t.Helper()
		r, err := w.add(t.Context(), w.path("src"), nil)
		must(t, err)
		if r.Install.Outcome != outcome {
			t.Fatalf("got %+v", r.Install)
		}
		for _, name := range private {
			if info, err := os.Stat(installed(name)); err != nil || info.Mode()&0o077 != 0 {
				t.Errorf("%s is not private: %v", name, err)
			}
		}
	}
	write := func(name string, mode fs.FileMode) {
		must(t, os.WriteFile(w.path("src/"+name), []byte("A=b\n"), mode))
	}

	publish(t, w.path("src"), "one")
	write("mine.txt", 0o600)
	write(".env", 0o644)
	must(t, os.Chmod(w.path("src/scripts"), 0o700))
	add(report.Added, "mine.txt", ".env", "scripts")

	must(t, os.Chmod(w.path("src/one.md"), 0o600))
	add(report.UpToDate, "one.md")

	must(t, os.Chmod(installed("SKILL.md"), 0o600))
	publish(t, w.path("src"), "two")
	add(report.Added, "SKILL.md")
}
