//go:build unix

package skill_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/skill"
	"github.com/skilltest/skilltest/skill/internal/tree"
)

func TestPipesAreNeverWaitedOn(t *testing.T) {
	dir := files{"link": "-> pipe"}.write(t)
	for _, name := range []string{"pipe", "SKILL.md"} {
		must(t, syscall.Mkfifo(filepath.Join(dir, name), 0o644))
	}
	found, err := skill.Discover(dir)
	must(t, err)
	wantUnread(t, load(t, found[0].Dir, skill.Limits{}), "SKILL.md SKILL.md! pipe")

	// As if a listed file had since been swapped for a pipe.
	root, err := tree.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	if _, err := tree.Read(root, "pipe", 1); err == nil {
		t.Error("read a pipe")
	}
	if _, err := skill.Load(skill.Location{Dir: filepath.Join(dir, "pipe")}, skill.Limits{}); err == nil {
		t.Error("loaded a pipe")
	}
	if _, err := skill.Discover(filepath.Join(dir, "pipe")); err == nil {
		t.Error("searched a pipe")
	}
}

func TestNamesNeedNotBeUTF8(t *testing.T) {
	dir := files{"SKILL.md": ""}.write(t)
	if err := os.WriteFile(filepath.Join(dir, "\xff"), []byte("ls"), 0o755); err != nil {
		testenv.Missing(t, "the file system takes only UTF-8 names")
	}
	if f, _ := load(t, dir, skill.Limits{}).File("\xff"); f.Data != "ls" || !f.Executable {
		t.Errorf("got %+v", f)
	}
}
