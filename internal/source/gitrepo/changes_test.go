package gitrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

var folders = strings.Fields("committed deleted ignored mode moved same same-but-longer staged touched unstaged untracked upstream")

const history = `
git init -q -b main repo && cd repo
for d in $FOLDERS; do mkdir $d; echo $d >$d/f; done
echo '*.log' >.gitignore
git add . && git commit -qm first && git commit -qm second --allow-empty && git tag -am v1 v1
git branch topic
echo x >upstream/f && git commit -qam upstream
git config extensions.worktreeConfig true
git worktree add -q ../linked topic && cd ../linked
echo x >committed/f && git mv moved/f committed/g && git commit -qam topic && mkdir -p moved
echo x >staged/f && git add staged
echo x >unstaged/f; echo x >untracked/g; echo x >ignored/g.log; echo x >same-but-longer/g
rm deleted/f; chmod +x mode/f; touch -t 200101010101 touched/f
cd ..
git clone -q --depth 1 --no-tags --no-single-branch -b topic file://$PWD/repo short
git clone -q --depth 2 --no-single-branch -b topic file://$PWD/repo enough
`

func TestSince(t *testing.T) {
	testenv.Program(t, "git")
	dir := t.TempDir()
	sh := exec.Command("sh", "-ec", history)
	sh.Dir, sh.Env = dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "FOLDERS=" + strings.Join(folders, " "),
		"GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.test",
	}
	if out, err := sh.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	tag, err := os.ReadFile(filepath.Join(dir, "repo/.git/refs/tags/v1"))
	if err != nil {
		t.Fatal(err)
	}

	const uncommitted = "same-but-longer staged unstaged untracked"
	const all = "committed deleted mode moved " + uncommitted
	for _, test := range []struct{ clone, ref, want string }{
		{"linked", "main", all},
		{"linked", "v1", all},
		{"linked", string(tag[:9]), all},
		{"linked", "HEAD~1^", all},
		{"linked", "HEAD", "deleted mode " + uncommitted},
		{"linked", "HEAD~9", "has no branch, tag or commit"},
		{"linked", "mian", "has no branch, tag or commit"},
		{"enough", "origin/main", "committed moved"},
		{"short", "origin/main", "this clone is shallow"},
	} {
		c, err := ChangesSince(t.Context(), filepath.Join(dir, test.clone, "same"), test.ref)
		if err != nil {
			if !strings.Contains(err.Error(), test.want) {
				t.Errorf("%s since %s: %v", test.clone, test.ref, err)
			}
			continue
		}
		touched := slices.DeleteFunc(slices.Clone(folders), func(f string) bool { return !c.Affects(filepath.Join(dir, test.clone, f)) })
		if got := strings.Join(touched, " "); got != test.want {
			t.Errorf("%s since %s: got %s, want %s", test.clone, test.ref, got, test.want)
		}
	}
}
