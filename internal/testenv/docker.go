package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Docker points the rest of the test, and its children, at the engine that is
// set aside for tests, and returns its address. No test uses the machine's own.
func Docker(tb testing.TB) (host string) {
	tb.Helper()
	Sandbox(tb)
	if host = os.Getenv("SKILLTEST_TEST_DOCKER_HOST"); host == "" {
		Missing(tb, "SKILLTEST_TEST_DOCKER_HOST is not set; scripts/engine.sh starts an engine")
	}
	useEngine(tb, host)
	return host
}

// OwnDocker is Docker with an empty engine that the test may kill. The folder
// that it returns holds the engine's docker.pid.
func OwnDocker(tb testing.TB) (dir string) {
	tb.Helper()
	Sandbox(tb)
	if runtime.GOOS != "linux" || os.Getuid() != 0 {
		tb.Skip("only root on Linux can start an engine")
	}
	Program(tb, "dockerd")
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module)
	list.Dir, list.Env = startDir, startEnv
	root, err := list.Output()
	if err != nil {
		tb.Fatalf("finding the module: %v", err)
	}
	script := func(action string) string {
		cmd := exec.Command(filepath.Join(strings.TrimSpace(string(root)), "scripts", "engine.sh"), action, dir)
		cmd.Stderr = tb.Output()
		out, err := cmd.Output()
		if err != nil {
			tb.Fatalf("engine.sh %s: %v", action, err)
		}
		return strings.TrimSpace(string(out))
	}

	if dir, err = os.MkdirTemp("", "engine"); err != nil { //nolint:usetesting // a socket's path must be short
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		script("stop")
		os.RemoveAll(dir)
	})
	useEngine(tb, script("start"))
	return dir
}

func useEngine(tb testing.TB, host string) {
	tb.Helper()
	tb.Setenv("DOCKER_HOST", host)
	for _, name := range []string{"DOCKER_CONTEXT", "DOCKER_TLS", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"} {
		tb.Setenv(name, "")
	}
}
