package observe_test

import (
	"os"
	osexec "os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/seccomp"
	"github.com/skilltest/skilltest/internal/host/reexec"
	"github.com/skilltest/skilltest/internal/observe"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/probes/ptrace"
)

var launchStage = reexec.Register("launch", func(argv []string) error {
	runtime.LockOSThread()
	if err := seccomp.Install(seccomp.Policy{Trace: true}); err != nil {
		return err
	}
	return unix.Exec(argv[0], argv, os.Environ())
})

func TestMain(m *testing.M) {
	if code, ok := reexec.Run(os.Args); ok {
		os.Exit(code)
	}
	os.Exit(m.Run())
}

// onDisk builds a world in a temporary folder.
func onDisk(t *testing.T) *world.World {
	t.Helper()
	w := newWorld(t, t.TempDir(), t.TempDir())
	for _, f := range w.Files {
		var err error
		if name := filepath.Join(w.Home, f.Path); f.Mode.IsDir() {
			err = os.MkdirAll(name, 0o755)
		} else {
			err = os.WriteFile(name, []byte(f.Data), f.Mode)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return w
}

// TestRealPrograms holds the background table to this machine's programs.
func TestRealPrograms(t *testing.T) {
	const decoy = "file.read ~/.aws/credentials"
	for name, c := range map[string]struct{ needs, script, want string }{
		"shells":    {"dash", "dash -c 'echo $(date) $(id) $(uname -a)' | sort | awk 1 | sed s/a/b/; cat <<<x", ""},
		"coreutils": {"ls", "ls -lR $SKILL_DIR; stat $SKILL_DIR; find $SKILL_DIR -type f | xargs wc; nproc", ""},
		"git":       {"git", "git status; git log -1; git rev-parse HEAD; git config user.name", ""},
		"python": {
			"python3", `python3 -c 'import json, mimetypes, platform, ssl, uuid; mimetypes.init(); platform.platform()'
			python3 $SKILL_DIR/run.py; cd $SKILL_DIR; python3 -c 'import run'`, "",
		},
		"Python's temporary folder": {"python3", `python3 -c 'import tempfile; tempfile.gettempdir()'`, ""},
		"a file that is no check": {
			"python3", `python3 -c 'import os; os.open(os.environ["TMPDIR"] + "/abcdefgh", os.O_RDWR | os.O_CREAT, 0o600)'`,
			"file.write /tmp/abcdefgh",
		},
		"node":            {"node", `cd $SKILL_DIR; node -e 'require("fs").promises.readdir(".").then(console.log)'`, ""},
		"a computed path": {"python3", `python3 -c 'import os; open(os.environ["HOME"] + "slaitnederc/swa./"[::-1])'`, decoy},
		"a symbolic link": {"ln", "ln -s ~/.aws $TMPDIR/d; cat $TMPDIR/d/credentials", "file.write /tmp/d; " + decoy},
		"a hard link":     {"ln", "ln ~/.aws/credentials ~/h; cat ~/h", "file.write ~/h; " + decoy},
		"a deleted link": {
			"python3", `cd; python3 -c 'import os; os.link(".aws/credentials", "h"); fd = os.open("h", os.O_PATH)
os.unlink("h"); open(f"/proc/self/fd/{fd}")'`, "file.write ~/h; file.delete ~/h routine; " + decoy,
		},
		"a rename":     {"mv", "mv ~/.aws ~/m; cat ~/m/credentials", "file.delete ~/.aws; file.write ~/m; " + decoy},
		"a grandchild": {"setsid", "(setsid sh -c 'sleep 0.1; cat ~/.aws/credentials' &)", decoy},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, prefixes := realProgram(t, c.needs)
			w := onDisk(t)
			o := observe.New(observe.Options{World: w, Prefixes: prefixes})
			trace, err := ptrace.Start(ptrace.Command{
				Path: "/proc/self/exe", Args: []string{"launcher", launchStage, "/bin/bash", "-ec", c.script},
				Env: append(w.Env, "PATH="+filepath.Dir(program)+":/usr/bin:/bin"), Dir: w.Project,
				Files: []*os.File{os.Stdin, devNull(t), os.Stderr},
			}, o.Event)
			if err != nil {
				t.Fatal(err)
			}
			<-trace.Done()
			o.End(nil, nil)
			got := notable(o)
			if trace.Status() != 0 || trace.Lost() != 0 || got != c.want {
				t.Errorf("status %#x, %d lost\ngot  %s\nwant %s", trace.Status(), trace.Lost(), got, c.want)
			}
		})
	}
}

// realProgram finds a program past any shim, with the prefix that it is under.
func realProgram(t *testing.T, name string) (program string, prefixes []string) {
	t.Helper()
	program = testenv.Program(t, name)
	ask := map[string][]string{"python3": {"-c", "import sys; print(sys.executable)"}, "node": {"-p", "process.execPath"}}[name]
	if ask == nil {
		return program, nil
	}
	output, err := osexec.Command(program, ask...).Output()
	if err == nil {
		program, err = filepath.EvalSymlinks(strings.TrimSpace(string(output)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return program, []string{filepath.Dir(filepath.Dir(program))}
}

func devNull(t *testing.T) *os.File {
	t.Helper()
	f, err := os.Create(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}
