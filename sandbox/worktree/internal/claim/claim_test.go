//go:build linux

package claim

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSweepTakesOnlyAbandonedFolders(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	parent := t.TempDir()
	live, err := New(parent, "run-")
	must(err)
	defer live.Close()
	abandoned, err := New(parent, "run-")
	must(err)
	must(abandoned.Close())
	must(os.Mkdir(filepath.Join(parent, "run-notes"), 0o700))
	must(os.Symlink(t.TempDir(), filepath.Join(parent, "run-abcdefghijkl")))

	var swept []string
	Sweep(parent, "run-", func(path string) error { swept = append(swept, path); return nil })
	if !slices.Equal(swept, []string{abandoned.Name()}) {
		t.Errorf("swept %q, want only %s", swept, abandoned.Name())
	}
}
