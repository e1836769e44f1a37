package session

import (
	"errors"
	"sync"
	"time"

	"github.com/skilltest/skilltest/probes/ebpf"
)

// idleProbeTimeout is how long an idle probe stays loaded.
const idleProbeTimeout = 3 * time.Second

// A probePool keeps eBPF probes between sessions, since loading and unloading one
// takes longer than a short run. The kernel unloads any that are left at exit.
type probePool struct {
	mu   sync.Mutex
	idle map[*ebpf.Probe]*time.Timer // each timer closes its probe
}

var idleProbes = probePool{idle: map[*ebpf.Probe]*time.Timer{}}

func (pool *probePool) take() (*ebpf.Probe, error) {
	if probe := pool.takeIdle(); probe != nil {
		return probe, nil
	}
	return ebpf.Load()
}

func (pool *probePool) takeIdle() *ebpf.Probe {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	for probe, expiry := range pool.idle {
		if delete(pool.idle, probe); expiry.Stop() {
			return probe
		}
	}
	return nil
}

func (pool *probePool) put(probe *ebpf.Probe) error {
	if err := probe.Reset(); err != nil {
		return errors.Join(err, probe.Close())
	}
	pool.mu.Lock()
	defer pool.mu.Unlock()
	pool.idle[probe] = time.AfterFunc(idleProbeTimeout, func() { _ = probe.Close() })
	return nil
}
