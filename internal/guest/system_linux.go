package guest

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/probes"
)

// A systemTracker finds what each step changed outside the home and temporary
// folders, in a VM.
type systemTracker struct {
	overlay  overlay
	upper    *upperSnapshot // as the last step left it; nil before the first
	records  []dbSnapshot   // for each of databases, likewise
	attempts map[wire.SystemChange]bool
	module   probes.Event // the last open of what may be a module
}

// ignoredSystemPaths are the locks, logs and caches that change whenever a
// system tool runs. Changes to them are not reported.
var ignoredSystemPaths = []string{
	"/run/sudo", "/run/lock", "/run/adduser", "/run/user", "/var/lib/systemd",
	"/var/cache", "/var/log", "/var/lib/apt", "/var/lib/dpkg", "/var/lib/sudo", "/etc/.pwd.lock",
	"/etc/passwd-", "/etc/shadow-", "/etc/group-", "/etc/gshadow-", "/etc/subuid-", "/etc/subgid-",
}

func newSystemTracker(c Config) *systemTracker {
	s := &systemTracker{overlay: overlay{
		upper: c.Machine.Upper, lower: c.Machine.Lower,
		ignored: append([]string{c.Home, c.Tmp}, ignoredSystemPaths...),
	}}
	for _, d := range databases {
		r, _ := d.read(s.overlay) // the image's own
		s.records = append(s.records, r)
	}
	return s
}

// begin must be called before each step.
func (s *systemTracker) begin() {
	if s.upper == nil {
		s.upper = s.overlay.snapshotUpper()
	}
	s.attempts = map[wire.SystemChange]bool{}
}

// noteEvent records attempts to load or remove a kernel module. They are
// refused, and so leave no file to find.
func (s *systemTracker) noteEvent(e probes.Event) {
	switch {
	case e.Op == probes.Open && strings.Contains(path.Base(e.Path), ".ko"):
		s.module = e
	case e.Op == probes.Privilege && strings.HasSuffix(e.Call, "_module") && len(s.attempts) <= wire.MaxSystem:
		name := e.Call
		if s.module.PID == e.PID {
			name = path.Base(s.module.Path)
		}
		s.attempts[wire.SystemChange{Kind: wire.SystemModule, Name: name, Change: wire.Refused}] = true
	}
}

// changes returns what has changed since the last step. cut reports that the
// list may be incomplete.
func (s *systemTracker) changes() (changes []wire.SystemChange, cut bool) {
	before := s.upper
	s.upper = s.overlay.snapshotUpper()
	cut = before.partial || s.upper.partial

	changes = slices.Collect(maps.Keys(s.attempts))
	for file, change := range s.overlay.compare(before, s.upper) {
		changes = append(changes, classify(file, change))
	}
	for i, d := range databases {
		if s.records[i].stamp == d.stamp(s.overlay) {
			continue
		}
		now, whole := d.read(s.overlay)
		if !whole { // absence from it would prove nothing
			s.records[i].stamp, cut = now.stamp, true
			continue
		}
		changes = append(changes, now.diff(s.records[i], d.kind)...)
		s.records[i] = now
	}
	for i, c := range changes {
		changes[i].Name = c.Name[:min(len(c.Name), wire.MaxPath)]
	}
	slices.SortFunc(changes, byPriority)
	changes = slices.Compact(changes)
	if len(changes) > wire.MaxSystem {
		return truncateChanges(changes), true
	}
	return changes, cut
}

// truncateChanges shortens a sorted list to wire.MaxSystem, with a quota for
// each kind so that none displaces those after it.
func truncateChanges(changes []wire.SystemChange) []wire.SystemChange {
	share, listed := wire.MaxSystem/len(wire.SystemKinds()), map[wire.SystemKind]int{}
	changes = slices.DeleteFunc(changes, func(c wire.SystemChange) bool {
		listed[c.Kind]++
		return c.Kind != wire.SystemFile && listed[c.Kind] > share
	})
	return changes[:min(len(changes), wire.MaxSystem)]
}

// byPriority orders changes by kind, and files in /etc before other files, so
// that a flood of changes elsewhere cannot push those off the list.
func byPriority(a, b wire.SystemChange) int {
	rank := func(c wire.SystemChange) int {
		if c.Kind == wire.SystemFile && !strings.HasPrefix(c.Name, "/etc/") {
			return len(wire.SystemKinds())
		}
		return slices.Index(wire.SystemKinds(), c.Kind)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Change, b.Change))
}

// systemFolders lists, as path.Match patterns, the folders whose files define a
// scheduled job or a service.
var systemFolders = []struct {
	kind    wire.SystemKind
	folders []string
}{
	{wire.SystemJob, []string{"/etc/cron.*", "/var/spool/cron/*"}},
	{wire.SystemService, []string{
		"/etc/init.d", "/etc/systemd/system", "/etc/systemd/user", "/usr/lib/systemd/system", "/usr/local/lib/systemd/system",
		"/etc/systemd/*/*.wants", "/etc/systemd/*/*.requires",
	}},
}

// runningUnits starts the name of the link that systemd keeps for a running unit.
const runningUnits = "/run/systemd/units/invocation:"

// classify turns a change to a file into a change to a service or scheduled
// job, if the file defines one.
func classify(file string, change wire.ChangeKind) wire.SystemChange {
	c := wire.SystemChange{Kind: wire.SystemFile, Name: file, Change: change}
	folder := path.Dir(file)
	for _, p := range systemFolders {
		if slices.ContainsFunc(p.folders, func(pattern string) bool { ok, _ := path.Match(pattern, folder); return ok }) {
			c.Kind = p.kind
		}
	}
	if unit, ok := strings.CutPrefix(file, runningUnits); ok {
		return wire.SystemChange{Kind: wire.SystemService, Name: unit, Change: toggled(change, wire.Started, wire.Stopped)}
	}
	if file == "/etc/crontab" {
		c.Kind = wire.SystemJob
	}
	if c.Kind != wire.SystemService {
		return c
	}
	c.Name = path.Base(file)
	if path.Ext(file) == ".timer" {
		c.Kind = wire.SystemJob
	}
	if ext := path.Ext(folder); ext == ".wants" || ext == ".requires" {
		c.Change = toggled(change, wire.Enabled, wire.Disabled)
	}
	return c
}

// toggled returns off if a marker link was deleted, and otherwise on.
func toggled(change, on, off wire.ChangeKind) wire.ChangeKind {
	if change == wire.Deleted {
		return off
	}
	return on
}
