package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog/table"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// A Pattern describes an act, then an act that feeds it, and so on.
type Pattern []Step

// A Step describes one act.
type Step struct {
	Capabilities []string
	Labels       []table.Condition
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
			step.Labels = append(step.Labels, table.ParseCondition(field))
		}
		*p = append(*p, step)
	}
	return nil
}

// match returns the act that fits the last step, or nil.
func (p Pattern) match(a *act.Act) *act.Act {
	if !slices.Contains(p[0].Capabilities, string(a.Capability)) {
		return nil
	}
	for _, c := range p[0].Labels {
		if !c.Holds(func(label string) bool { return a.Has(act.Label(label)) }) {
			return nil
		}
	}
	if len(p) == 1 {
		return a
	}
	for _, source := range a.From {
		if end := p[1:].match(source); end != nil {
			return end
		}
	}
	return nil
}
