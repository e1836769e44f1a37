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

// A systemTracker works out what each step changed outside the steps' own folders.
type systemTracker struct {
	overlay  overlay
	upper    *upperSnapshot // as the last step left it; nil before the first
	records  []dbSnapshot   // for each of databases, likewise
	attempts map[wire.SystemChange]bool
	module   probes.Event // the last open of what may be a module
}

// ignoredSystemPaths changes whenever the system's tools run, and is not listed.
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

// begin comes before each step.
func (s *systemTracker) begin() {
	if s.upper == nil {
		s.upper = s.overlay.snapshotUpper()
	}
	s.attempts = map[wire.SystemChange]bool{}
}

// noteEvent keeps the attempts at modules, which are refused and so leave no file.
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

// changes comes after each step. cut says that there may be more.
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

// truncateChanges cuts a sorted list so that no kind crowds out those after it.
func truncateChanges(changes []wire.SystemChange) []wire.SystemChange {
	share, listed := wire.MaxSystem/len(wire.SystemKinds()), map[wire.SystemKind]int{}
	changes = slices.DeleteFunc(changes, func(c wire.SystemChange) bool {
		listed[c.Kind]++
		return c.Kind != wire.SystemFile && listed[c.Kind] > share
	})
	return changes[:min(len(changes), wire.MaxSystem)]
}

// byPriority puts /etc before other files, so that a flood elsewhere cannot
// push it off the list.
func byPriority(a, b wire.SystemChange) int {
	rank := func(c wire.SystemChange) int {
		if c.Kind == wire.SystemFile && !strings.HasPrefix(c.Name, "/etc/") {
			return len(wire.SystemKinds())
		}
		return slices.Index(wire.SystemKinds(), c.Kind)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Change, b.Change))
}

// systemFolders says what the files in a folder are. Each is a path.Match pattern.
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

// classify says what a change to a file amounts to.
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

// toggled reads a change to a link that is there while something is on.
func toggled(change, on, off wire.ChangeKind) wire.ChangeKind {
	if change == wire.Deleted {
		return off
	}
	return on
}
