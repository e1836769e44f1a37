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

// Program returns the path of a program that the test needs.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name+" is not installed")
	}
	return path
}
