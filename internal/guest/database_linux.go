package guest

import (
	"errors"
	"iter"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/wire"
)

// A database is a system file, or a pair of them, that lists packages, users or
// groups.
type database struct {
	kind  wire.SystemKind
	files []string
	parse func(text string) iter.Seq2[string, string] // each name, and its state
}

var databases = []database{
	{wire.SystemPackage, []string{"/var/lib/dpkg/status"}, packages},
	{wire.SystemUser, []string{"/etc/passwd", "/etc/shadow"}, accounts},
	{wire.SystemGroup, []string{"/etc/group"}, accounts},
}

// maxRecords bounds the entries that are read from a database.
const maxRecords = 50_000

// A dbSnapshot is a database's entries at one time.
type dbSnapshot struct {
	stamp  dbVersion
	states map[string]string
}

// A dbVersion changes whenever one of a database's files does.
type dbVersion [2]fileVersion

func (d database) stamp(l overlay) (s dbVersion) {
	for i, file := range d.files {
		if stat, err := statIn(l.upper, file); err == nil {
			s[i] = versionOf(&stat)
		} else if !errors.Is(err, unix.ENOENT) {
			s[i].size = -1 // something stands in the place of its folder
		}
	}
	return s
}

func (d database) read(l overlay) (r dbSnapshot, whole bool) {
	r, whole = dbSnapshot{d.stamp(l), map[string]string{}}, true
	room := maxRecords
	for _, file := range d.files {
		text, all := l.read(file)
		whole = whole && all
		// Programs take the first entry for a name, and so does this.
		seen := map[string]bool{}
		for name, state := range d.parse(text) {
			if room--; room < 0 {
				return r, false
			}
			if !seen[name] {
				seen[name] = true
				r.states[name] += state
			}
		}
	}
	return r, whole
}

func (r dbSnapshot) diff(before dbSnapshot, kind wire.SystemKind) (changes []wire.SystemChange) {
	for name, state := range r.states {
		if was, existed := before.states[name]; !existed {
			changes = append(changes, wire.SystemChange{Kind: kind, Name: name, Change: wire.Created})
		} else if was != state {
			changes = append(changes, wire.SystemChange{Kind: kind, Name: name, Change: wire.Modified})
		}
	}
	for name := range before.states {
		if _, exists := r.states[name]; !exists {
			changes = append(changes, wire.SystemChange{Kind: kind, Name: name, Change: wire.Deleted})
		}
	}
	return changes
}

// accounts parses a colon-separated account file such as /etc/passwd.
func accounts(text string) iter.Seq2[string, string] {
	return func(yield func(name, state string) bool) {
		for line := range strings.Lines(text) {
			if name, state, ok := strings.Cut(strings.TrimSpace(line), ":"); ok && !yield(name, state) {
				return
			}
		}
	}
}

// packages parses dpkg's status for the packages that have files, and their versions.
func packages(text string) iter.Seq2[string, string] {
	return func(yield func(name, state string) bool) {
		for stanza := range strings.SplitSeq(text, "\n\n") {
			name, status := field(stanza, "Package"), field(stanza, "Status")
			gone := strings.HasSuffix(status, " not-installed") || strings.HasSuffix(status, " config-files")
			if name != "" && !gone && !yield(name, field(stanza, "Version")) {
				return
			}
		}
	}
}

func field(stanza, name string) string {
	for line := range strings.Lines(stanza) {
		if key, value, _ := strings.Cut(line, ":"); key == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
