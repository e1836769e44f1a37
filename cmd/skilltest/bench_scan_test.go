//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

// BenchmarkScan sets a scan beside the audit of runkids/skillshare, if that is on
// PATH, and otherwise beside sha256sum of the same files. SKILLTEST_BENCH_CORPUS
// names a folder of skills, and SKILLTEST_BENCH_SKILL a typical one. The targets
// beside skillshare are 0.05 within 100 MiB for all, and 0.2 for one.
func BenchmarkScan(b *testing.B) {
	for name, c := range map[string]struct{ variable, otherwise string }{
		"all": {"SKILLTEST_BENCH_CORPUS", "../../examples"},
		"one": {"SKILLTEST_BENCH_SKILL", "../../examples/word-count"},
	} {
		b.Run(name, func(b *testing.B) {
			dir, err := filepath.Abs(cmp.Or(os.Getenv(c.variable), c.otherwise))
			if err != nil {
				b.Fatal(err)
			}
			ours := []string{testenv.Binary(b), "scan", dir, "--json"}
			if name == "all" {
				ours = append(ours, "--all")
			}
			peer, err := exec.LookPath("skillshare")
			if err != nil {
				compare(b, "x-sha256sum", ours, []string{"find", dir, "-type", "f", "-exec", "sha256sum", "{}", "+"})
				return
			}
			configureSkillshare(b, dir)
			theirs := []string{peer, "audit", "--global", "--format", "json", "--yes"} // with JSON it looks for no update
			if name == "one" {
				theirs = append(theirs, dir)
			}
			compare(b, "x-skillshare", ours, theirs)
		})
	}
}

// configureSkillshare gives the peer a scratch home in which dir is its source.
func configureSkillshare(b *testing.B, dir string) {
	b.Helper()
	home := b.TempDir()
	b.Setenv("HOME", home)
	b.Setenv("XDG_CONFIG_HOME", home)
	config := filepath.Join(home, "skillshare", "config.yaml")
	err := errors.Join(os.Mkdir(filepath.Dir(config), 0o700), os.WriteFile(config, fmt.Appendf(nil, "source: %q\ntargets: {}\n", dir), 0o600))
	if err != nil {
		b.Fatal(err)
	}
}
