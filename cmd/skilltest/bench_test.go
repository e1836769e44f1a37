package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/engine"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/sandbox/worktree"
)

// BenchmarkRunInWorktree sets a whole run of one echo beside the least that a
// sandbox of namespaces can cost. The target is a ratio of 10.
func BenchmarkRunInWorktree(b *testing.B) {
	needSandbox(b, worktree.New())
	bwrap := testenv.Program(b, "bwrap")
	compare(b, "x-bwrap",
		[]string{testenv.Binary(b), "run", echoSkill(b), "in", "worktree"},
		[]string{bwrap, "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"})
}

// BenchmarkRunInDocker sets the same run beside the least that a container can
// cost. The target is a ratio of 1.5.
func BenchmarkRunInDocker(b *testing.B) {
	dockerEnv(b)
	compare(b, "x-docker-run",
		[]string{testenv.Binary(b), "run", echoSkill(b), "in", "docker"},
		[]string{testenv.Program(b, "docker"), "run", "--rm", "--network", "none", engine.Base.Name(images.ID()), "true"})
}

// BenchmarkRunInVM sets a warm run beside a cold one. The target is a ratio of 0.35.
func BenchmarkRunInVM(b *testing.B) {
	testenv.UseLibvirt(b)
	run := []string{testenv.Binary(b), "run", echoSkill(b), "in", "vm"}
	compare(b, "x-cold", run, append(slices.Clone(run), "--cold"))
}

func echoSkill(b *testing.B) string {
	b.Helper()
	dir := b.TempDir()
	const text = "---\nname: greet\ndescription: Says hello.\n---\n```sh\necho hello\n```\n"
	if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o600); err != nil {
		b.Fatal(err)
	}
	return dir
}

// compare runs two commands in turn and reports the ratio of their median times.
func compare(b *testing.B, unit string, ours, baseline []string) {
	b.Helper()
	env := append(os.Environ(), "XDG_STATE_HOME="+b.TempDir())
	timed := func(argv []string) time.Duration {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = env
		start := time.Now()
		// A scanner that has done its job may still fail, for what it found.
		if out, err := cmd.CombinedOutput(); err != nil && !bytes.Contains(out, []byte(`"findings"`)) {
			b.Fatalf("%q: %v\n%.2000s", argv, err, out)
		}
		return time.Since(start)
	}
	timed(ours) // fill the caches
	timed(baseline)

	var us, them []time.Duration
	for b.Loop() {
		us, them = append(us, timed(ours)), append(them, timed(baseline))
	}
	b.ReportMetric(float64(median(us)), "ns/op")
	b.ReportMetric(float64(median(them)), "baseline-ns/op")
	b.ReportMetric(float64(median(us))/float64(median(them)), unit)
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
