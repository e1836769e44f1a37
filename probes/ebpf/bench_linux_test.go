//go:build amd64 || arm64

package ebpf_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/skilltest/skilltest/probes"
)

// BenchmarkOpens alternates a loop of opens with and without the probe, and
// reports the median ratio. Events are encoded as JSON, as for the event log.
// The loop over two files has no repeats to drop.
func BenchmarkOpens(b *testing.B) {
	for _, c := range []struct{ times, files int }{{50_000, 1}, {500_000, 1}, {50_000, 2}, {500_000, 2}} {
		b.Run(fmt.Sprintf("%d of %d files", c.times, c.files), func(b *testing.B) {
			dir := b.TempDir()
			paths := []string{dir + "/a", dir + "/b"}[:c.files]
			for _, path := range paths {
				check(b, os.WriteFile(path, nil, 0o600))
			}
			loop := opens(b, c.times, paths...)
			var ratios []float64
			var lost int
			var memory runtime.MemStats
			for b.Loop() {
				untraced := timed(newGuest(b, dir, loop...).run)

				g, p, log := newGuest(b, dir, loop...), load(b), json.NewEncoder(io.Discard)
				check(b, p.Watch(g.scope(), func(e probes.Event) { _ = log.Encode(e) }))
				traced := timed(func() {
					g.run()
					n, err := p.Flush()
					check(b, err)
					lost += n
				})
				runtime.GC()
				runtime.ReadMemStats(&memory)
				check(b, p.Close())
				ratios = append(ratios, float64(traced)/float64(untraced))
			}
			slices.Sort(ratios)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ratios[len(ratios)/2], "x-untraced")
			b.ReportMetric(float64(lost), "lost")
			b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "MiB-heap")
		})
	}
}

func timed(f func()) time.Duration {
	began := time.Now()
	f()
	return time.Since(began)
}

func BenchmarkLoad(b *testing.B) {
	var closing time.Duration
	for b.Loop() {
		p := load(b)
		closing += timed(func() { check(b, p.Close()) })
	}
	b.ReportMetric(float64(closing.Nanoseconds())/float64(b.N), "ns/close")
}
