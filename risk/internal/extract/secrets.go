package extract

import (
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/redact"
	"github.com/skilltest/skilltest/internal/parse/unpack"
)

// secrets reports the first credential of each kind in a file.
func (v *inventory) secrets(file, text string) {
	found := redact.Find(text)
	if len(found) == 0 {
		return
	}
	acts := v.byFile[file]
	seen := map[string]bool{}
	for _, secret := range found {
		if !seen[secret.Kind] {
			seen[secret.Kind] = true
			a := hardCoded(secret, behavior.Evidence{File: file, Line: 1 + strings.Count(text[:secret.Start], "\n")})
			acts, v.acts = append(acts, a), append(v.acts, a)
		}
	}
	maskExcerpts(acts, text)
}

func (o *packedFile) pieceSecrets(p unpack.Piece) {
	if found := redact.Find(p.Data); len(found) > 0 {
		o.acts = append(o.acts, hardCoded(found[0], behavior.Evidence{File: o.path, Line: o.lineOf(p), Text: describe(p)}))
	}
}

func hardCoded(secret redact.Secret, at behavior.Evidence) *act.Act {
	a := &act.Act{Capability: act.HardCoded, Target: secret.Kind, Intent: act.Reachable, Evidence: at}
	if secret.Issued {
		a.Mark(label.Issued)
	}
	return a
}

// maskExcerpts takes the acts' excerpts again from their text, masked first:
// a key that the end of an excerpt cuts in two would not be recognised later.
func maskExcerpts(acts []*act.Act, text string) {
	masked := redact.Text(text)
	if masked == text {
		return
	}
	changed := map[int]string{}
	for n := 1; text != ""; n++ {
		var before, after string
		before, text, _ = strings.Cut(text, "\n")
		if after, masked, _ = strings.Cut(masked, "\n"); after != before {
			changed[n] = strings.Clone(excerpt(strings.TrimSpace(after)))
		}
	}
	for _, a := range acts {
		if line, ok := changed[a.Evidence.Line]; ok {
			if a.Evidence.Text = line; a.Capability == act.Injection { // whose target is an excerpt too
				a.Target = line
			}
		}
	}
}
