package world

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/world/scrub"
)

// replaceSecrets returns a user's files with decoys in place of their secrets.
// A variable that the skill needs has the same value there as in the
// environment, so that using it is judged alike.
func (w *World) replaceSecrets(files []wire.File, needed []string) []wire.File {
	o := scrub.Options{Generate: token{alphabet: alphanumeric, length: 32}.generate, Variables: map[string]string{}}
	for _, d := range w.Decoys {
		if name, ok := strings.CutPrefix(d.Path, "$"); ok && slices.Contains(needed, name) {
			o.Variables[name] = d.Secrets[0]
		}
	}
	files, decoys := scrub.Files(files, o)
	for _, d := range decoys {
		w.Decoys = append(w.Decoys, Decoy{Path: "./" + d.File, Secrets: []string{d.Secret}, Hosts: d.Hosts, Substitute: true})
	}
	return files
}
