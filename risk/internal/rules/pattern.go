package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog/table"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// A Pattern describes an act, then an act that feeds it, and so on.
type Pattern []Step

// A Step describes one act.
type Step struct {
	Capabilities []string
	// The act must have a label of each set in Required, and none in Excluded.
	Required []label.Set
	Excluded label.Set
}

// UnmarshalText reads the notation that data/10-code.yaml describes.
func (p *Pattern) UnmarshalText(text []byte) error {
	for part := range strings.SplitSeq(string(text), "<-") {
		fields := strings.Fields(part)
		if len(fields) == 0 {
			return fmt.Errorf("pattern %q has a step with no capability", text)
		}
		step := Step{Capabilities: strings.Split(fields[0], ",")}
		for _, field := range fields[1:] {
			if err := step.addCondition(table.ParseCondition(field)); err != nil {
				return fmt.Errorf("pattern %q: %w", text, err)
			}
		}
		*p = append(*p, step)
	}
	return nil
}

func (s *Step) addCondition(c table.Condition) error {
	var set label.Set
	for _, name := range c.Any {
		l, err := label.Parse(name)
		if err != nil {
			return err
		}
		set = set.Union(label.Of(l))
	}
	if c.Not {
		s.Excluded = s.Excluded.Union(set)
	} else {
		s.Required = append(s.Required, set)
	}
	return nil
}

func (s *Step) matches(a *act.Act) bool {
	lacks := func(set label.Set) bool { return a.Labels.Intersect(set).IsEmpty() }
	return slices.Contains(s.Capabilities, string(a.Capability)) && lacks(s.Excluded) && !slices.ContainsFunc(s.Required, lacks)
}

// match returns the act that fits the last step, or nil.
func (p Pattern) match(a *act.Act) (best *act.Act) {
	if !p[0].matches(a) {
		return nil
	}
	if len(p) == 1 {
		return a
	}
	for _, source := range a.From {
		// A source that is resolved wins, so that adding one that is not lowers nothing.
		if end := p[1:].match(source); end != nil && (best == nil || gradeOf(a, best) == Matched) {
			best = end
		}
	}
	return best
}
