package gitrepo

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

// cloning defines the steps of the cases. The user is ada@acme.test, and the
// skill is in clone/notes.
const cloning = `
git config --global user.email ada@acme.test; git config --global user.name 'Ada King'
git config --global protocol.file.allow always
by() { git init -q -b main up; mkdir up/notes up/other; echo a >up/notes/f; echo a >up/other/f; git -C up add .; git -C up -c user.email=$1 commit -qm first; }
from() { git clone -q up clone; git -C clone remote set-url origin $1; }
edit() { echo b >>clone/$1/f; git -C clone add .; git -C clone commit -qm edit; }
login() { mkdir -p .config/gh; printf 'github.com:\n  user: %s\n' $1 >.config/gh/hosts.yml; }
theirs() { by eve@else.test; from https://github.com/eve/notes; }
`

func TestStranger(t *testing.T) {
	testenv.Program(t, "git")
	const eve = "github.com/eve/notes"
	for name, tc := range map[string]struct{ script, env, dir, want string }{
		"no repository":             {script: "mkdir -p clone/notes"},
		"no remote":                 {script: "by eve@else.test; mv up clone"},
		"a stranger's":              {script: "theirs", want: eve},
		"its login is left out":     {script: "by eve@else.test; from https://x:secret@GitHub.com/eve/notes.git", want: eve},
		"with a forged address":     {script: "by ada@acme.test; from git@github.com:eve/notes.git", want: eve},
		"with a name like mine":     {script: "by eve@else.test; from https://github.com/ada/notes", want: "github.com/ada/notes"},
		"with my name and address":  {script: "by ada@acme.test; from https://github.com/ada-king/notes"},
		"unless my login differs":   {script: "login k1ng; by ada@acme.test; from https://github.com/ada/notes", want: "github.com/ada/notes"},
		"my employer's":             {script: "login k1ng; by ada@acme.test; from git@git.acme.test:team/notes"},
		"my account's":              {script: "login Eve; theirs"},
		"that name on another host": {script: "login eve; by eve@else.test; from https://else.test/eve/notes", want: "else.test/eve/notes"},
		"a path that climbs out":    {script: "login ada; by eve@else.test; from https://github.com/eve/../ada/notes", want: unknownRemote},
		"an included address":       {script: `theirs; printf '[user]\nemail = 7+eve@users.noreply.github.com' >work; git config --global includeIf.gitdir:~/.path work`},
		"an abbreviated address":    {script: "git config --global url.https://github.com/.insteadOf hub:; by eve@else.test; from hub:eve/notes", want: eve},
		"my fork":                   {script: "login ada; by eve@else.test; from https://github.com/ada/notes; git -C clone remote add upstream https://" + eve, want: eve},
		"started here":              {script: "by ada@acme.test; mv up clone; git -C clone remote add origin https://" + eve},
		"pushed to":                 {script: "by eve@else.test; from $PWD/up; git -C clone push -q origin HEAD:topic; git -C clone remote set-url origin https://" + eve},
		"committed to":              {script: "theirs; edit notes"},
		"committed to elsewhere":    {script: "theirs; edit other", want: eve},
		"merely edited":             {script: "theirs; echo b >clone/notes/f", want: eve},
		"an untracked folder":       {script: "theirs; mkdir clone/mine; echo a >clone/mine/f", dir: "clone/mine"},
		"only in the index":         {script: "theirs; mkdir clone/new; echo a >clone/new/f; git -C clone add new", dir: "clone/new", want: eve},
		"a linked worktree":         {script: "theirs; git -C clone worktree add -q ../linked", dir: "linked/notes", want: eve},
		"a clone of a clone":        {script: "theirs; git clone -q clone second", dir: "second/notes", want: eve},
		"a clone of my folder":      {script: "by eve@else.test; git clone -q up clone"},
		"its remote removed":        {script: "theirs; git -C clone remote remove origin; echo '0 1 A <a> 1 +0000\tclone: from https://" + eve + "' >clone/.git/logs/HEAD", want: eve},
		"mine, as their submodule":  {script: "theirs; git -C clone submodule add -q $PWD/up sub", dir: "clone/sub/notes", want: eve},
		"GitHub Actions":            {script: "theirs", env: "GITHUB_REPOSITORY=Eve/notes"},
		"GitLab CI":                 {script: "by eve@else.test; from https://ci:t@git.test/a/b/notes.git", env: "CI_PROJECT_URL=https://git.test/a/b/notes"},
		"cloned by another's job":   {script: "theirs", env: "GITHUB_REPOSITORY=acme/registry", want: eve},
		"a trusted owner's":         {script: "by eve@else.test; from https://github.com/trusted/notes"},
		"skilltest's own":           {script: "by eve@else.test; from https://github.com/skilltest/skilltest"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			sh := exec.Command("sh", "-ec", cloning+tc.script)
			sh.Dir, sh.Env = home, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
			if out, err := sh.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			t.Setenv("HOME", home)
			for _, variable := range []string{"XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "GITHUB_SERVER_URL"} {
				t.Setenv(variable, "")
			}
			if variable, value, ok := strings.Cut(tc.env, "="); ok {
				t.Setenv(variable, value)
			}
			o := Ownership{Trusts: func(r Remote) bool { return r.Owner == "trusted" }}
			if got := o.Stranger(filepath.Join(home, cmp.Or(tc.dir, "clone/notes"))); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
