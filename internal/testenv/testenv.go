// Package testenv gives tests the real parts that they run against.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Missing ends a test that lacks a real part, such as an engine or a kernel
// feature. It skips, unless SKILLTEST_TEST_REQUIRE is set, as it is in CI,
// where every part must be there.
func Missing(tb testing.TB, why string) {
	tb.Helper()
	if os.Getenv("SKILLTEST_TEST_REQUIRE") != "" {
		tb.Fatalf("required by SKILLTEST_TEST_REQUIRE: %s", why)
	}
	tb.Skip(why)
}

// Sandbox marks a test as one that needs a sandbox, an engine, an image, a probe
// or an agent, and skips it under -short, which is how make quick leaves it out.
// Call it from the helper that provides the part, and not from each test.
func Sandbox(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("needs a sandbox") // scripts/test.sh counts these, and does not list them
	}
}

// Program returns the path of a program that the test needs.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name+" is not installed")
	}
	return path
}
