package docker

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/engine"
	"github.com/skilltest/skilltest/internal/testenv"
)

// BenchmarkRun compares a whole run of a one-line skill with a bare container.
func BenchmarkRun(b *testing.B) {
	standardDriver(b)
	binary, dir := testenv.Binary(b), b.TempDir()
	skill := "---\nname: hello\ndescription: Greets.\n---\n```bash\necho hello\n```\n"
	must(b, os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(skill), 0o644))
	b.Setenv("XDG_STATE_HOME", b.TempDir())
	timed := func(argv ...string) time.Duration {
		start := time.Now()
		if out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
			b.Fatalf("%q: %v\n%s", argv, err, out)
		}
		return time.Since(start)
	}
	for _, probe := range []string{"auto", "ptrace"} {
		b.Run(probe, func(b *testing.B) {
			run := []string{binary, "run", dir, "in", "docker", "--probe", probe}
			timed(run...) // which makes the images
			var ours, bare time.Duration
			for b.Loop() {
				ours += timed(run...)
				bare += timed(testenv.Program(b, "docker"), "run", "--rm", "--network", "none", engine.Base.Name(images.ID()), "true")
			}
			b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(ours)/float64(bare), "×docker-run")
		})
	}
}
