package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const module = "github.com/skilltest/skilltest"

// prebuiltVar names a folder that already holds the programs. It lets a test
// binary run again as a user who cannot reach the toolchain or the source.
const prebuiltVar = "SKILLTEST_TEST_PROGRAMS"

// builds maps a package to the func() (string, error) that builds it once.
var builds sync.Map

// Binary returns the path of a static Linux build of skilltest.
func Binary(tb testing.TB) string {
	tb.Helper()
	return Build(tb, "cmd/skilltest")
}

// Build returns the path of a static Linux build of a main package, given
// relative to the module. The file lies in the toolchain's cache, which test
// processes share safely and which rebuilds it only when its source changes.
func Build(tb testing.TB, pkg string) string {
	tb.Helper()
	if dir := os.Getenv(prebuiltVar); dir != "" {
		return filepath.Join(dir, path.Base(pkg))
	}
	once, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	file, err := once.(func() (string, error))()
	if err != nil {
		tb.Fatal(err)
	}
	return file
}

// The environment and folder are taken before a test can change them.
var (
	startEnv    = os.Environ()
	startDir, _ = os.Getwd()
)

func build(pkg string) (string, error) {
	// "go run" keeps what it links in the cache. With echo in the place of an
	// emulator it prints the file's path and runs nothing; the first answer
	// for a fresh link is a temporary file, and the second the cached one.
	var file string
	for range 5 {
		cmd := exec.Command("go", "run", "-exec=echo", "-buildvcs=false", module+"/"+pkg)
		cmd.Dir = startDir
		cmd.Env = slices.Concat(startEnv, []string{"CGO_ENABLED=0", "GOOS=linux", "GOFLAGS="})
		var stderr strings.Builder
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", pkg, err, &stderr)
		}
		file = strings.TrimSpace(string(out))
		if _, err := os.Stat(file); err == nil {
			return file, nil
		}
	}
	return "", fmt.Errorf("building %s: the toolchain did not keep %s", pkg, file)
}

// Prebuild copies the Build of each package into dir, and returns the variable
// that makes a test process use those copies and need no toolchain.
func Prebuild(tb testing.TB, dir string, pkgs ...string) (env string) {
	tb.Helper()
	for _, pkg := range pkgs {
		program, err := os.ReadFile(Build(tb, pkg))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, path.Base(pkg)), program, 0o755)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return prebuiltVar + "=" + dir
}
