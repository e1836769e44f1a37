package worktree

import (
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

// privateHome makes a home of mode 0700 the user's. For root it belongs to
// somebody else, as under sudo.
func privateHome(t *testing.T) string {
	t.Helper()
	home := filepath.Join(sharedFolder(t), "private-home")
	must(t, os.Mkdir(home, 0o700))
	if os.Geteuid() == 0 {
		must(t, os.Chown(home, unprivileged, unprivileged))
	}
	t.Setenv("HOME", home)
	return home
}

func prependPath(t *testing.T, dir string) {
	t.Helper()
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

// TestOwnPython runs whichever Python this user has, through a shim or not.
func TestOwnPython(t *testing.T) {
	needNamespaces(t)
	const script = "import json, ssl, sqlite3, sys; print(sys.version)"
	python := exec.Command(testenv.Program(t, "python3"), "-c", script)
	python.Dir = "/"
	want, err := python.Output()
	must(t, err)
	if got := shell(t, open(t, testenv.Binary(t)), "python3 -c '"+script+"'"); got != strings.TrimSpace(string(want)) {
		t.Errorf("the sandbox has %q, and the user %q", got, want)
	}
}

func TestVirtualEnvironment(t *testing.T) {
	needNamespaces(t)
	guest, python := testenv.Binary(t), testenv.Program(t, "python3")
	for _, how := range []string{"--symlinks", "--copies"} {
		t.Run(how, func(t *testing.T) {
			venv := filepath.Join(t.TempDir(), "private-home", "env")
			if out, err := exec.Command(python, "-m", "venv", "--without-pip", how, venv).CombinedOutput(); err != nil {
				testenv.Missing(t, "python3 cannot make a virtual environment: "+string(out))
			}
			site, _ := filepath.Glob(venv + "/lib/python3*/site-packages")
			must(t, os.WriteFile(site[0]+"/mine.py", []byte("word = 'installed'"), 0o644))
			must(t, os.WriteFile(venv+"/bin/tool", []byte("#!"+venv+"/bin/python3\nimport mine, ssl; print(mine.word)"), 0o755))
			must(t, os.WriteFile(venv+"/pip.conf", []byte("decoy"), 0o644))
			prependPath(t, venv+"/bin")

			got := shell(t, open(t, guest), "tool; grep -rls private-home /opt/venv /proc/self/mountinfo; ls /opt/venv/pip.conf 2>/dev/null")
			if got != "installed" {
				t.Errorf("got %q", got)
			}
		})
	}
}

// TestPrefixInAHome stands a small real program in for Node.
func TestPrefixInAHome(t *testing.T) {
	needNamespaces(t)
	guest, actor := testenv.Binary(t), testenv.Build(t, "sandbox/sandboxtest/internal/actor")
	for _, prefix := range []string{".", ".local", ".nvm/versions/node/v22.1.0"} {
		t.Run(prefix, func(t *testing.T) {
			home := privateHome(t)
			dir := filepath.Join(home, prefix)
			copyFile(t, actor, dir+"/bin/node", 0o755)
			for _, file := range []string{dir + "/lib/node_modules/npm/cli.js", dir + "/etc/secret", dir + "/share/secret", home + "/secret"} {
				must(t, os.MkdirAll(filepath.Dir(file), 0o755))
				must(t, os.WriteFile(file, nil, 0o644))
			}
			must(t, os.Symlink("../lib/node_modules/npm/cli.js", dir+"/bin/npm"))
			must(t, os.Symlink(home, dir+"/include"))
			t.Chdir(dir + "/lib/node_modules/npm")
			listener, err := net.Listen("unix", "socket")
			must(t, err)
			defer listener.Close()
			must(t, os.Chmod("socket", fs.ModePerm))
			prependPath(t, dir+"/bin")

			got := shell(t, open(t, guest), `type -P node; node read /opt/node/bin/npm; node write /opt/node/bin/npm >/dev/null && echo written
				node unix /opt/node/lib/node_modules/npm/socket; find -L /opt/node -name secret; grep private-home /proc/self/mountinfo | grep -v ' /opt/node/bin/node '`)
			if want := "/opt/node/bin/node\nok\nconnection refused"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestPythonInReducedMode(t *testing.T) {
	on(t, "refusing", false, func(t *testing.T) {
		t.Helper()
		needReduced(t)
		testenv.Program(t, "/usr/bin/python3") // for root, whose own may be out of reach
		const script = `python3 -c 'import asyncio, ssl, subprocess, tempfile; tempfile.mkdtemp(); asyncio.run(asyncio.sleep(0)); subprocess.run(["echo", "works"])'`
		if got := shell(t, open(t, testenv.Binary(t)), "TMPDIR=$HOME "+script); got != "works" {
			t.Errorf("got %q", got)
		}
	})
}
