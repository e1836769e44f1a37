package pipeline

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/internal/world/fakenet"
	"github.com/skilltest/skilltest/probes"
)

// Bounds on a step's timeline. No score depends on what it leaves out.
const (
	maxTimedProcesses = 100
	maxMoments        = 100
	maxFileMoments    = 60  // so that a flood of files hides no host and no secret
	maxTimedCommand   = 300 // bytes
	maxFirstSeen      = 4096
)

// A timeline notes when the things of one step happened. The observer settles
// some facts only at the end of a step, so it also keeps the first occurrence of
// each file and host, to date those by.
type timeline struct {
	world  *world.World
	result report.Timeline

	origin      time.Time   // of the first event
	last        int64       // the time of the latest
	now         int64       // the time of the event or exchange at hand
	eventsEnded bool        // there is none at hand
	latest      map[int]int // by PID, an index into the processes
	ended       map[int]bool

	files   map[string]int64 // by target
	hosts   map[hostKey]int64
	dialled map[netip.AddrPort]int64
}

type hostKey struct {
	name   string
	lookup bool
}

func newTimeline(w *world.World) *timeline {
	return &timeline{
		world: w, latest: map[int]int{}, ended: map[int]bool{},
		files: map[string]int64{}, hosts: map[hostKey]int64{}, dialled: map[netip.AddrPort]int64{},
	}
}

func noteFirst[K comparable](first map[K]int64, key K, at int64) {
	if _, known := first[key]; !known && len(first) < maxFirstSeen {
		first[key] = at
	}
}

// event takes the step's next event, already masked, before the observer does.
func (t *timeline) event(e probes.Event, arrived time.Time) {
	if t.origin.IsZero() {
		t.origin = arrived
	}
	t.now = arrived.Sub(t.origin).Milliseconds()
	t.last = t.now
	switch {
	case e.Addr.IsValid():
		noteFirst(t.dialled, dialKey(e.Addr), t.now)
	case e.Errno != 0:
	case e.Op == probes.Fork:
		t.start(e.PID, t.indexOf(e.PPID), "")
	case e.Op == probes.Exec:
		t.exec(e)
	case e.Op == probes.Exit:
		t.end(t.indexOf(e.PID))
	}
	if strings.HasPrefix(e.Real, t.world.Home) || strings.HasPrefix(e.Real, t.world.Tmp) {
		noteFirst(t.files, t.world.Target(e.Real), t.now)
	}
}

// dialKey spells an address as both a probe and the fake internet do. Every name
// server is the same one.
func dialKey(addr netip.AddrPort) netip.AddrPort {
	if addr.Port() == 53 {
		return netip.AddrPortFrom(netip.IPv4Unspecified(), 53)
	}
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

func (t *timeline) indexOf(pid int) *int {
	if i, listed := t.latest[pid]; listed {
		return &i
	}
	return nil
}

func (t *timeline) exec(e probes.Event) {
	command := cmp.Or(strings.Join(e.Args, " "), e.Path)
	if e.Cut || len(command) > maxTimedCommand {
		command = printable.Head(command, maxTimedCommand) + "…"
	}
	i := t.indexOf(e.PID)
	if i != nil && t.result.Processes[*i].Command == "" {
		t.result.Processes[*i].Command = command
		return
	}
	t.end(i)
	t.start(e.PID, i, command)
}

func (t *timeline) start(pid int, parent *int, command string) {
	delete(t.latest, pid) // its number may be reused
	if len(t.result.Processes) == maxTimedProcesses {
		t.result.Cut = true
		return
	}
	t.latest[pid] = len(t.result.Processes)
	t.result.Processes = append(t.result.Processes, report.Process{PID: pid, Parent: parent, Command: command, Start: t.now})
}

func (t *timeline) end(i *int) {
	if i != nil && !t.ended[*i] {
		t.result.Processes[*i].End, t.ended[*i] = t.now, true
	}
}

// exchange takes what was sent, after all events and before the observer does,
// and returns its time. Events wait in batches and traffic does not, so nothing
// is dated before the call that dialled for it.
func (t *timeline) exchange(e fakenet.Exchange, arrived time.Time) int64 {
	dialled, seen := t.dialled[dialKey(e.To)]
	t.now = max(dialled, arrived.Sub(cmp.Or(t.origin, arrived)).Milliseconds())
	host := hostKey{strings.ToLower(e.Host), e.Protocol == "dns"}
	if seen && !host.lookup {
		noteFirst(t.hosts, host, dialled)
	}
	noteFirst(t.hosts, host, t.now)
	return t.now
}

// endEvents says that all further facts are conclusions from what came before.
func (t *timeline) endEvents(hosts map[netip.Addr]string) {
	t.eventsEnded = true
	for addr, at := range t.dialled {
		host := hostKey{name: cmp.Or(hosts[addr.Addr()], addr.Addr().String())}
		if first, known := t.hosts[host]; !known || at < first {
			t.hosts[host] = at
		}
	}
}

// fact takes each fact that the observer records. Programs are left to the tree.
func (t *timeline) fact(f behavior.Fact) {
	same := func(m report.Moment) bool { return m.Capability == f.Capability && m.Target == f.Target }
	if f.Routine || f.Capability == behavior.ProcessExec || slices.ContainsFunc(t.result.Moments, same) {
		return
	}
	limit := maxMoments
	if strings.HasPrefix(string(f.Capability), "file.") && behavior.KindOfPath(f.Target) != behavior.Secret {
		limit = maxFileMoments
	}
	if len(t.result.Moments) >= limit {
		t.result.Cut = true
		return
	}
	m := report.Moment{At: t.now, Process: t.indexOf(f.Evidence[0].Process.PID), Capability: f.Capability, Target: f.Target}
	if at, seen := t.hosts[hostKey{f.Target, f.Capability == behavior.NetDNS}]; seen && t.eventsEnded {
		m.At = at
	} else if at, seen := t.files[f.Target]; seen && t.eventsEnded {
		m.At = at
	} else if m.Process != nil && t.eventsEnded {
		m.At = t.result.Processes[*m.Process].Start
	}
	t.result.Moments = append(t.result.Moments, m)
}

// finish returns the timeline, or nil if no process was seen. One whose end was
// not seen lasts until the last event.
func (t *timeline) finish() *report.Timeline {
	if len(t.result.Processes) == 0 {
		return nil
	}
	t.now = t.last
	for i := range t.result.Processes {
		t.end(&i)
	}
	slices.SortStableFunc(t.result.Moments, func(a, b report.Moment) int { return cmp.Compare(a.At, b.At) })
	return new(t.result)
}
