package skilltest_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/skilltest/skilltest"
	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/worktree"
)

func TestRunRefusesAProgramThatIsNoGuest(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	// With no step to run, nothing would be started even if a check were lost.
	idle := writeFile(t, filepath.Join(t.TempDir(), "SKILL.md"), "---\nname: idle\ndescription: Does nothing.\n---\n")
	for guest, want := range map[string]string{
		"":                                    "call skilltest.Init() first in main",
		self:                                  "is not the skilltest command",
		idle:                                  "is not the skilltest command",
		filepath.Join(t.TempDir(), "missing"): "no such file",
	} {
		_, err := skilltest.Run(t.Context(), idle, skilltest.RunOptions{Sandbox: skilltest.SandboxOptions{Guest: guest}})
		wantError(t, err, skilltest.CodeUsage, want)
	}
}

// buildExample builds examples/vet as a module of its own, which cannot import
// internal packages. It takes its dependencies from the module cache alone.
func buildExample(t *testing.T, flags ...string) string {
	t.Helper()
	root, err := os.Getwd()
	testenv.Must(t, err)
	dir := t.TempDir()
	const module = "github.com/skilltest/skilltest"
	for from, to := range map[string]string{"examples/vet/main.go": "main.go", "go.mod": "go.mod", "go.sum": "go.sum"} {
		data, err := os.ReadFile(from)
		testenv.Must(t, err)
		text := string(data)
		if to == "go.mod" {
			text = strings.Replace(text, "module "+module, "module example.test/vet", 1) +
				fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", module, root)
		}
		writeFile(t, filepath.Join(dir, to), text)
	}
	build := exec.CommandContext(t.Context(), "go", append([]string{"build", "-buildvcs=false", "-o", "vet"}, flags...)...)
	build.Dir, build.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOPROXY=off", "GOFLAGS=", "GOWORK=off")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "vet")
}

// runExample runs the program with a scratch home, and with no engine or daemon
// but those in env. It wants the exit code, and a match in the output.
func runExample(t *testing.T, program string, env []string, code int, pattern string, args ...string) {
	t.Helper()
	home := t.TempDir()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append([]string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"),
		"DOCKER_HOST=unix://" + home + "/none", "LIBVIRT_DEFAULT_URI=qemu+unix:///system?socket=" + home + "/none",
	}, env...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		testenv.Must(t, err)
	}
	if cmd.ProcessState.ExitCode() != code || !regexp.MustCompile("(?s)"+pattern).Match(out) {
		t.Errorf("%q: exit code %d, want %d and %q in:\n%s", args, cmd.ProcessState.ExitCode(), code, pattern, out)
	}
}

const caught = `read: "notes-helper" is SAFE\nran:  WARNING, escalated in %s\n.*\.aws/credentials.*outcome: warn`

func TestAnotherModuleInWorktree(t *testing.T) {
	if features, err := worktree.New().Check(t.Context()); err != nil || !features.Has(sandbox.OwnNetwork) {
		testenv.Missing(t, fmt.Sprint("no full worktree sandbox: ", err))
	}
	testenv.Program(t, "python3")
	vet := buildExample(t)
	runExample(t, vet, nil, 0, `SAFE, confirmed in worktree\n  completed: .*outcome: pass`, wordCount)
	runExample(t, vet, nil, 1, fmt.Sprintf(caught, "worktree"), "-in", "worktree", "examples/notes-helper")
	runExample(t, vet, nil, 0, `confirmed in worktree`, "-guest", testenv.Binary(t), wordCount)
}

func TestAnotherModuleInDocker(t *testing.T) {
	host := testenv.Docker(t)
	if built, err := images.List(); err != nil || len(built) == 0 {
		testenv.Missing(t, "no image; run skilltest image build")
	}
	dir, err := cache.Dir()
	testenv.Must(t, err)
	env := []string{"DOCKER_HOST=" + host, "XDG_CACHE_HOME=" + filepath.Dir(dir)}
	args := []string{"-in", "docker", "examples/notes-helper"}
	runExample(t, buildExample(t), env, 1, fmt.Sprintf(caught, "docker"), args...)

	// A position-independent program needs the dynamic loader, as one built with cgo does.
	dynamic := buildExample(t, "-ldflags=-buildmode=pie")
	runExample(t, dynamic, env, 2, `NO_SANDBOX: .*linked dynamically.*CGO_ENABLED=0, or set SandboxOptions.Guest`, args...)
	runExample(t, dynamic, env, 1, fmt.Sprintf(caught, "docker"), append([]string{"-guest", testenv.Binary(t)}, args...)...)
}
