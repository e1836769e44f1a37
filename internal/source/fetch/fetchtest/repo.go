package fetchtest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A Repo is a bare repository whose default branch is main.
type Repo struct {
	URL     string // on the server
	FileURL string

	tb  testing.TB
	dir string
}

// Files are the contents of a commit by path. Content that starts with "#!" is
// executable, "-> TARGET" is a link, and [Submodule] is a submodule.
type Files map[string]string

// Submodule is the content that stands for one in [Files].
const Submodule = "<submodule>"

// SubmoduleAt is [Submodule] for one that is pinned to a commit.
func SubmoduleAt(commit string) string { return Submodule + commit }

// Commit adds a commit of exactly these files to main, and returns its ID.
func (r *Repo) Commit(files Files) string {
	r.tb.Helper()
	return r.CommitOn("main", files)
}

// CommitOn is Commit for a branch, which need not exist.
func (r *Repo) CommitOn(branch string, files Files) string {
	r.tb.Helper()
	var b strings.Builder
	fmt.Fprintf(&b, "commit refs/heads/%s\nmark :1\ncommitter Test <test@example.test> 1700000000 +0000\ndata 0\n", branch)
	if parent := r.Git("", "for-each-ref", "--format=%(objectname)", "refs/heads/"+branch); parent != "" {
		fmt.Fprintf(&b, "from %s\ndeleteall\n", parent)
	}
	for path, content := range files {
		mode := "100644"
		switch {
		case strings.HasPrefix(content, Submodule):
			fmt.Fprintf(&b, "M 160000 %s %s\n", cmp.Or(content[len(Submodule):], strings.Repeat("1", 40)), path)
			continue
		case strings.HasPrefix(content, "-> "):
			mode, content = "120000", content[len("-> "):]
		case strings.HasPrefix(content, "#!"):
			mode = "100755"
		}
		fmt.Fprintf(&b, "M %s inline %s\ndata %d\n%s\n", mode, path, len(content), content)
	}
	return r.Git(b.String()+"\nget-mark :1\n", "fast-import", "--quiet")
}

// Git runs git in the repository, and returns its trimmed output.
func (r *Repo) Git(stdin string, args ...string) string {
	r.tb.Helper()
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		r.tb.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Env = append(gitEnv(), "GIT_DIR="+r.dir, "PATH="+os.Getenv("PATH"))
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		r.tb.Fatalf("git %s: %v: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// gitEnv keeps the machine's own settings from git.
func gitEnv() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.test",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.test",
	}
}
