package standin

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/probes"
)

const (
	noSuchFile = 2   // ENOENT
	maxUsed    = 100 // names for one step
)

// labels say what a mark's folder stands for.
var labels = map[string]string{"program": "program", "python": "Python module", "node": "Node module"}

// A Watcher follows the events of one sandbox, in order, to learn which
// stand-ins were used.
type Watcher struct {
	root     string
	tampered bool // for good, since files outlive a step
	used     []string
}

// NewWatcher watches the stand-ins beneath home.
func NewWatcher(home string) *Watcher { return &Watcher{root: path.Join(home, root)} }

// Event reports whether e is only the stand-ins' own machinery: a read of one
// of their files, or a mark. Once anything has tried to change those files,
// nothing is.
func (w *Watcher) Event(e probes.Event) (own bool) {
	if e.Op != probes.Open || e.Access&^(probes.Reads|probes.Lists) != 0 {
		w.tampered = w.tampered || w.changedBy(e)
		return false
	}
	if !within(e.Path, w.root) || path.Clean(e.Path) != strings.TrimSuffix(e.Path, "/") {
		return false
	}
	if mark, ok := strings.CutPrefix(e.Path, w.root+"/"+marks+"/"); ok {
		w.note(mark)
	}
	// Interpreters also look for caches and manifests that are not there.
	return !w.tampered && (within(e.Real, w.root) || e.Errno == noSuchFile)
}

func (w *Watcher) changedBy(e probes.Event) bool {
	if e.Op == probes.Exec {
		return false
	}
	moves := e.Op == probes.Rename || e.Op == probes.Symlink
	for _, name := range []string{e.Path, e.Real, e.To, e.RealTo} {
		if name != "" && (within(path.Clean(name), w.root) || moves && within(w.root, path.Clean(name))) {
			return true
		}
	}
	return false
}

func (w *Watcher) note(mark string) {
	kind, name, _ := strings.Cut(mark, "/")
	entry := labels[kind] + " " + name
	if labels[kind] != "" && isName(name) && len(w.used) < maxUsed && !slices.Contains(w.used, entry) {
		w.used = append(w.used, entry)
	}
}

// End returns what was stood in for since the last call, such as
// "program jq" and "Python module yaml", in order.
func (w *Watcher) End() []string {
	used := w.used
	w.used = nil
	slices.Sort(used)
	return used
}

func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/')
}
