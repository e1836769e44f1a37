package risk

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// Advisories is the result of looking a skill's dependencies up.
type Advisories struct {
	Found []Advisory

	// NotChecked says why some or all of the dependencies were not looked up.
	// What was found all the same still counts.
	NotChecked string
}

// An Advisory is a published vulnerability, or malware, in a dependency.
type Advisory struct {
	ID         string     `json:"id"`
	Summary    string     `json:"summary"`
	Severity   Severity   `json:"severity"`
	Malware    bool       `json:"malware"`
	Fixed      string     `json:"fixed,omitempty"` // the first version without it
	Dependency Dependency `json:"dependency"`

	// Possible is set when the skill allows a version that was malware, and
	// others that were not.
	Possible bool `json:"possible,omitempty"`
}

// advised is the capability of the act that stands for an advisory. Only rules
// ask for it.
const advised behavior.Capability = "package.advisory"

// WithAdvisories returns the assessment scored again with the result of a
// look-up, which replaces any earlier one. The receiver is left as it is.
func (a *Assessment) WithAdvisories(result Advisories) *Assessment {
	b := *a
	b.advisories = &Advisories{Found: append([]Advisory{}, result.Found...), NotChecked: result.NotChecked}
	own := map[Dependency]Dependency{}
	for _, d := range a.dependencies {
		own[d.identity()] = d
	}
	for i, v := range b.advisories.Found {
		b.advisories.Found[i].Dependency = cmp.Or(own[v.Dependency.identity()], v.Dependency)
	}
	slices.SortStableFunc(b.advisories.Found, func(x, y Advisory) int {
		return cmp.Or(y.weight()-x.weight(), cmp.Compare(x.ID, y.ID))
	})
	b.score()
	return &b
}

var advisoryPoints = map[Severity]int{SeverityCritical: 25, SeverityHigh: 15, SeverityMedium: 10, SeverityLow: 5}

// points is what the advisory adds to the radar.
func (v Advisory) points() int {
	switch {
	case v.Possible, v.Dependency.Mentioned && !v.Malware:
		return 0
	case v.Malware:
		return advisoryPoints[SeverityCritical]
	}
	return advisoryPoints[v.Severity]
}

// weight puts malware before a vulnerability of the same points.
func (v Advisory) weight() int {
	if v.Malware {
		return v.points() + 1
	}
	return v.points()
}

// acts puts the advisories in the form that rules are matched against.
func (r *Advisories) acts() (acts []*act.Act) {
	if r == nil {
		return nil
	}
	for _, v := range r.Found {
		d := v.Dependency
		a := &act.Act{
			Capability: advised,
			Target:     fmt.Sprintf("%s (%s)", d, v.ID),
			Evidence:   behavior.Evidence{File: d.File, Line: d.Line, Text: v.Summary},
			Intent:     act.Reachable,
		}
		if d.Mentioned {
			a.Intent = act.Sample
		}
		switch {
		case v.Possible:
			a.Mark(label.OnceMalware)
		case v.Malware:
			a.Mark(label.Malware)
		case v.Severity == SeverityCritical || v.Severity == SeverityHigh:
			a.Mark(label.Severe)
		}
		acts = append(acts, a)
	}
	return acts
}
