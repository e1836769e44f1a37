// Package scrub replaces the secrets in a user's project with decoys, so that a
// step never holds a real one and a theft can still be proved.
//
// In a secret file, such as .env or secrets.yml, every value is replaced unless
// it is plainly a setting, and comments are dropped. In a configuration file, a
// value is replaced if its key names a credential. In any text, a credential is
// replaced if its format is known, or if it was found in one of those files.
package scrub

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/parse/charset"
	"github.com/skilltest/skilltest/internal/parse/redact"
)

// A Decoy is a random string that took the place of a secret.
type Decoy struct {
	File, Secret string
	Hosts        []string // that the file pairs it with
}

// Options supply the replacements.
type Options struct {
	// Generate returns a new random string of letters and digits.
	Generate func() string
	// Variables holds the decoys that already exist for some keys.
	Variables map[string]string
}

// Files returns a copy of files with their secrets replaced, and the new decoys.
func Files(files []wire.File, o Options) ([]wire.File, []Decoy) {
	s := &scrubber{Options: o, replaced: map[string]string{}, isDecoy: map[string]bool{}}
	for _, decoy := range o.Variables {
		s.isDecoy[decoy] = true
	}
	files = slices.Clone(files)
	linked := linkTargets(files)
	for i, f := range files {
		if f.Link == "" {
			files[i].Data = s.file(f, max(kindOf(f.Path, f.Data), linked[f.Path]))
		}
	}
	copies := s.copyReplacer()
	for i, f := range files {
		if _, isText := charset.Text(f.Data); isText {
			s.name = f.Path
			files[i].Data = s.knownFormats(copies.Replace(f.Data))
		}
	}
	return files, s.decoys
}

// linkTargets gives each file the kind of the links that lead to it.
func linkTargets(files []wire.File) map[string]kind {
	targets, kinds := map[string]string{}, map[string]kind{}
	for _, f := range files {
		if name := path.Join(path.Dir(f.Path), f.Link); f.Link != "" && fs.ValidPath(name) {
			targets[f.Path] = name
		}
	}
	for link, name := range targets {
		for k := kindOf(link, ""); name != "" && kinds[name] < k; name = targets[name] {
			kinds[name] = k
		}
	}
	return kinds
}

type scrubber struct {
	Options
	decoys   []Decoy
	isDecoy  map[string]bool
	replaced map[string]string // a stand-in for each secret that could not recur by chance

	// These describe the current file.
	name     string
	kind     kind
	services map[string][]string // the hosts that it names, by the first word of their keys
	service  map[int]string      // that word, by the index of a decoy
}

// file replaces the values of a secret file or a configuration file.
func (s *scrubber) file(f wire.File, k kind) string {
	if k == ordinary || f.Data == "" {
		return f.Data
	}
	s.name, s.kind, s.services, s.service = f.Path, k, map[string][]string{}, map[int]string{}
	text, isText := charset.Text(f.Data)
	switch {
	case !isText && k == secret:
		return s.decoy()
	case !isText:
		return f.Data
	}
	scrubbed := s.document(text)
	for i, word := range s.service {
		s.decoys[i].Hosts = s.services[word]
	}
	if scrubbed == text {
		return f.Data // in its own encoding
	}
	return scrubbed
}

func (s *scrubber) decoy(hosts ...string) string {
	d := Decoy{File: s.name, Secret: s.Generate(), Hosts: hosts}
	s.decoys, s.isDecoy[d.Secret] = append(s.decoys, d), true
	return d.Secret
}

// remember notes a secret, to replace it wherever else it occurs.
func (s *scrubber) remember(secret, standIn string) {
	const shortest = 8
	if len(secret) >= shortest && s.replaced[secret] == "" {
		s.replaced[secret] = standIn
	}
}

func (s *scrubber) copyReplacer() *strings.Replacer {
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	var pairs []string
	for _, secret := range slices.SortedFunc(maps.Keys(s.replaced), longestFirst) {
		pairs = append(pairs, secret, s.replaced[secret])
	}
	return strings.NewReplacer(pairs...)
}

// knownFormats replaces the credentials that can be recognised in any text.
func (s *scrubber) knownFormats(text string) string {
	var b strings.Builder
	done := 0
	for _, found := range redact.Find(text) {
		span := text[found.Start:found.End]
		if slices.ContainsFunc(strings.FieldsFunc(span, isSeparator), func(word string) bool { return s.isDecoy[word] }) ||
			s.isDecoy[span] || s.isDecoy[wordAt(text, found.Start)] {
			continue
		}
		b.WriteString(text[done:found.Start] + s.decoy())
		done = found.End
	}
	if done == 0 {
		return text
	}
	return b.String() + text[done:]
}

// wordAt returns the letters and digits from text[at] on.
func wordAt(text string, at int) string {
	if end := strings.IndexFunc(text[at:], isSeparator); end >= 0 {
		return text[at : at+end]
	}
	return text[at:]
}

func isSeparator(r rune) bool { return !isDigit(r) && !isLetter(r) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
