package ptrace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/host/reexec"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/probes/ptrace"
)

const opens = 10_000

var opensStage = reexec.Register("opens", func(args []string) error {
	for range opens {
		fd, err := unix.Open(args[0], unix.O_RDONLY, 0)
		if err != nil {
			return err
		}
		unix.Close(fd)
	}
	return nil
})

// BenchmarkOpens alternates the probe with strace on one loop of opens. strace
// has the lighter job: it does not resolve the file that was opened.
func BenchmarkOpens(b *testing.B) {
	strace := testenv.Program(b, "strace")
	dir := b.TempDir()
	file := filepath.Join(dir, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		b.Fatal(err)
	}
	loop := []string{os.Args[0], opensStage, file}
	var ours, theirs time.Duration
	for b.Loop() {
		began, seen := time.Now(), 0
		trace, err := ptrace.Start(command(false, dir, os.Stderr, loop...), func(e probes.Event) {
			if e.Real == file {
				seen++
			}
		})
		if err != nil {
			b.Fatal(err)
		}
		<-trace.Done()
		ours += time.Since(began)
		if seen != opens || trace.Lost() != 0 {
			b.Fatalf("saw %d of %d opens and lost %d", seen, opens, trace.Lost())
		}

		began = time.Now()
		args := append([]string{"--seccomp-bpf", "-f", "-e", "trace=openat", "-o", os.DevNull}, loop...)
		if output, err := exec.Command(strace, args...).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
		theirs += time.Since(began)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(ours.Microseconds())/float64(b.N*opens), "µs/open")
	b.ReportMetric(float64(ours)/float64(theirs), "x-strace")
}
