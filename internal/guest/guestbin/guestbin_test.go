package guestbin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

func TestReadRefusesAReplacedBinary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "guest")
	var builds []Program
	for _, pkg := range []string{"cmd/skilltest", "sandbox/sandboxtest/internal/actor"} {
		_ = os.Remove(path)
		if err := os.Symlink(testenv.Build(t, pkg), path); err != nil {
			t.Fatal(err)
		}
		build, err := Identify(path)
		if err != nil {
			t.Fatal(err)
		}
		builds = append(builds, build)
	}
	if _, err := builds[0].Read(); err == nil {
		t.Error("the first build was read, though the second has its place")
	}
	if _, err := builds[1].Read(); err != nil {
		t.Error(err)
	}
}
