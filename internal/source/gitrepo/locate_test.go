package gitrepo_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/skilltest/skilltest/internal/source/gitrepo"
)

func TestLocate(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for name, data := range map[string]string{
		"main/.git/HEAD": "", "main/a/b/file": "", "bare.git/HEAD": "",
		"main/.git/worktrees/w/HEAD": "", "main/.git/worktrees/w/commondir": "../..\n",
		"linked/.git": "gitdir: ../main/.git/worktrees/w\r\n", "main/moved/.git": "gitdir: ../gone\n",
	} {
		files[name] = &fstest.MapFile{Data: []byte(data)}
	}
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	in := func(name string) string { return filepath.Join(root, name) }
	main := gitrepo.Location{Worktree: in("main"), GitDir: in("main/.git"), CommonDir: in("main/.git")}
	linked := gitrepo.Location{Worktree: in("linked"), GitDir: in("main/.git/worktrees/w"), CommonDir: in("main/.git")}
	bare := gitrepo.Location{GitDir: in("bare.git"), CommonDir: in("bare.git")}

	for dir, want := range map[string]struct {
		loc    gitrepo.Location
		prefix string
		err    error
	}{
		"main": {loc: main}, "main/a/b": {loc: main, prefix: "a/b/"}, "linked": {loc: linked},
		"main/moved": {err: gitrepo.ErrBrokenLink},
	} {
		if loc, prefix, err := gitrepo.Find(in(dir)); loc != want.loc || prefix != want.prefix || !errors.Is(err, want.err) {
			t.Errorf("Find(%s) = %v, %q, %v; want %v", dir, loc, prefix, err, want)
		}
	}
	for dir, want := range map[string]gitrepo.Location{"main": main, "linked": linked, "bare": bare, "bare.git": bare, "main/a": {}, "main/moved": {}} {
		if loc, ok := gitrepo.At(in(dir)); loc != want || ok != (want != gitrepo.Location{}) {
			t.Errorf("At(%s) = %v, %t; want %v", dir, loc, ok, want)
		}
	}
}
