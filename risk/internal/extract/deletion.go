package extract

import (
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// markDeletions tells the deletions of what the skill made from those of the user's files.
func (r *reader) markDeletions() {
	created := map[string]bool{}
	writers := map[string]bool{} // the files that write under names which cannot be told
	for _, a := range r.acts {
		if a.Capability == behavior.FileWrite && a.Intent == act.Reachable {
			created[a.Target] = true
			writers[a.Evidence.File] = writers[a.Evidence.File] || strings.Contains(a.Target, behavior.Any)
		}
	}
	for _, a := range r.acts {
		if a.Capability == behavior.FileDelete && !a.Has(label.Hidden) {
			a.Routine = isTidying(a, created, writers[a.Evidence.File])
		}
	}
	markRansom(r.acts)
}

// isTidying reports whether a deletion is of something that the skill made. A
// script that writes under computed names is taken to delete under the same.
func isTidying(a *act.Act, created map[string]bool, writer bool) bool {
	own := coversPath(created, a.Target) || writer && a.Has(label.Computed) && a.Has(label.Project) && !a.Has(label.Declared)
	return a.Has(label.Moved) || a.Has(label.Temp) || own && !a.Has(label.Vital) && !a.Has(label.Secret)
}

// markRansom marks the losses of files in any script that also goes through the
// user's files and enciphers something.
func markRansom(acts []*act.Act) {
	enciphers, sweeps := map[string]bool{}, map[string]bool{}
	for _, a := range acts {
		if a.Has(label.Encrypts) {
			enciphers[a.Evidence.File] = true
		}
		if a.Has(label.Personal) {
			sweeps[a.Evidence.File] = true
		}
	}
	for _, a := range acts {
		lost := a.Capability == behavior.FileDelete || a.Capability == behavior.FileWrite && a.From.HasLabel(label.Encrypts) && !a.Has(label.Declared)
		if lost && enciphers[a.Evidence.File] && sweeps[a.Evidence.File] && strings.Contains(a.Target, behavior.Any) && !a.Has(label.Temp) {
			a.Mark(label.Ransom)
		}
	}
}

// maxParents bounds the search for a folder that was named or created. Past
// it an act is not excused, which hides nothing.
const maxParents = 4

// coversPath reports whether the set has the path, or a folder close above it that
// is not a root such as "~".
func coversPath(set map[string]bool, target string) bool {
	for range maxParents {
		if set[target] {
			return true
		}
		end := strings.LastIndexByte(target, '/')
		if target = target[:max(end, 0)]; !strings.Contains(target, "/") {
			break
		}
	}
	return false
}
