// Package rules holds the rules of the verdict, as data, and matches them
// against acts. It makes no difference between what was read and what was
// observed.
package rules

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// A Rule is one entry of a data file. The first of them describes the fields.
type Rule struct {
	ID          string
	Title       string
	Type        string
	Severity    string
	Blocks      bool
	Bonus       int
	Unless      []string
	Message     string
	Explanation string
	When        []Pattern
	Match       []string
	Ignore      []string
}

//go:embed data/*.yaml
var data embed.FS

// All returns the rules and chains in the order of their files.
var All = sync.OnceValue(func() (all []*Rule) {
	names, _ := fs.Glob(data, "data/*.yaml")
	var joined []byte // one list, so that a file can use an earlier one's anchors
	for _, name := range names {
		text, _ := data.ReadFile(name)
		joined = append(append(joined, text...), '\n')
	}
	if err := yaml.Unmarshal(joined, &all); err != nil {
		panic("the rules' data: " + err.Error())
	}
	return all
})

// byCapability lists, in order, the rules that could match an act of each capability.
var byCapability = sync.OnceValue(func() map[string][]*Rule {
	index := map[string][]*Rule{}
	for _, rule := range All() {
		for _, p := range rule.When {
			for _, capability := range p[0].Capabilities {
				if !slices.Contains(index[capability], rule) {
					index[capability] = append(index[capability], rule)
				}
			}
		}
	}
	return index
})

// Certainty says how surely a match is something that the skill does.
type Certainty uint8

// The certainties, in rising order.
const (
	Possible Certainty = iota
	Likely
	Certain
)

// A Match is an act that a rule applies to.
type Match struct {
	Rule      *Rule
	Act       *act.Act
	Source    *act.Act // the far end of the flow; Act if the pattern has none
	Certainty Certainty
	Grade     Grade
}

// Message says what was found, in the rule's words.
func (m Match) Message() string {
	parts := strings.Split(m.Rule.Message, "{target}") // so that a target is never taken for a blank
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "{source}", m.Source.Target)
	}
	return strings.Join(parts, m.Act.Target)
}

// Matches returns every match that yields to no other rule, in the order of the acts.
func Matches(acts []*act.Act) (matches []Match) {
	all := byCapability()
	var fired []string
	for _, a := range acts {
		fired = fired[:0]
		for _, rule := range all[string(a.Capability)] {
			m, ok := rule.match(a)
			if !ok {
				continue
			}
			yields := slices.ContainsFunc(rule.Unless, func(id string) bool { return slices.Contains(fired, id) })
			fired = append(fired, rule.ID)
			if !yields {
				matches = append(matches, m)
			}
		}
	}
	return matches
}

// Strongest returns the strongest match of each rule that has one, in rule order.
// Of equally certain matches, an observed one wins, and then the first.
func Strongest(matches []Match) []Match {
	all := All()
	best := make([]Match, len(all))
	for _, m := range matches {
		if i := slices.Index(all, m.Rule); m.beats(best[i]) {
			best[i] = m
		}
	}
	// However many attacks a skill mentions in passing, they count as one.
	mentioned := 0
	return slices.DeleteFunc(best, func(m Match) bool {
		if m.Rule != nil && m.Act.Intent == act.Mentioned {
			mentioned++
			return mentioned > 1
		}
		return m.Rule == nil
	})
}

func (m Match) beats(o Match) bool {
	if o.Rule == nil || m.Certainty != o.Certainty {
		return m.Certainty >= o.Certainty
	}
	return m.Act.Intent > o.Act.Intent || m.Act.Intent == o.Act.Intent && m.IsHidden() && !o.IsHidden()
}

func (r *Rule) match(a *act.Act) (Match, bool) {
	if a.Intent < act.Reachable && r.Severity != "CRITICAL" && r.Bonus == 0 {
		return Match{}, false
	}
	var best Match
	for _, p := range r.When {
		source := p.match(a)
		if source == nil {
			continue
		}
		m := Match{r, a, source, certainty(a, source), gradeOf(a, source)}
		if m.Grade != Matched {
			return m, true
		}
		if m.Certainty = min(m.Certainty, Likely); best.Rule == nil {
			best = m
		}
	}
	return best, best.Rule != nil
}

func certainty(a, source *act.Act) Certainty {
	c := Certain
	switch a.Intent {
	case act.Mentioned:
		return Possible
	case act.Sample:
		c = Likely
	}
	if a.Has(label.Guessed) || source.Has(label.Guessed) {
		c--
	}
	return c
}
