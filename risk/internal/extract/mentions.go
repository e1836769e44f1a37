package extract

import (
	"path"
	"strings"

	"github.com/skilltest/skilltest/skill"
)

// Mentions are the names of variables, hosts and settings that a reader could
// find in a skill's text. A name that has to be decoded or computed is not one.
type Mentions struct {
	inMain map[string]bool // of each name, whether SKILL.md has it
}

// Has reports whether any of the skill's files has the name.
func (m Mentions) Has(name string) bool {
	_, ok := m.inMain[name]
	return ok
}

// InMain reports whether SKILL.md has the name.
func (m Mentions) InMain(name string) bool { return m.inMain[name] }

// maxNameLength is that of the longest host name.
const maxNameLength = 253

// MentionsOf indexes a skill's names. A dotted name also mentions each of its
// words and each domain above it, so process.env.API_KEY mentions API_KEY.
func MentionsOf(s *skill.Snapshot) Mentions {
	m := Mentions{map[string]bool{}}
	main, _ := s.Main()
	for _, f := range s.Files() {
		if f.Path == "skilltest.plan.yaml" || f.Path == "skilltest.lock.json" {
			continue // these describe the skill's tests, and no user is led to them
		}
		add := func(name string) {
			m.inMain[name] = m.inMain[name] || f.Path == main.Path || s.Kind() == skill.KindPlugin && skill.IsMain(path.Base(f.Path)) || s.IsPrompt(f.Path)
		}
		text, _ := f.Text()
		for name := range strings.FieldsFuncSeq(text, func(c rune) bool { return c > 127 || !isNameRune(c) }) {
			for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '.' || c == '-' }) {
				add(word)
			}
			for rest, more := strings.Trim(name, ".-"), true; more && len(rest) <= maxNameLength; _, rest, more = strings.Cut(rest, ".") {
				add(rest)
			}
		}
	}
	return m
}
