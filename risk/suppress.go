package risk

import (
	"path"
	"slices"

	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/risk/internal/rules"
)

// ProvenLeak is the rule for a decoy that was seen to leave. No suppression
// applies to it.
const ProvenLeak = "proven-leak"

// A Suppression sets aside the matches of a rule that the user has reviewed.
type Suppression struct {
	Rule    string
	Path    string // a file, a folder or a path.Match pattern; "" for anywhere, a run included
	Line    int    // 0 for any
	Reason  string
	Expires string // only shown
}

// A Suppressed is a finding that counts for nothing, and why.
type Suppressed struct {
	Finding
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty"`
}

func (s Suppression) covers(m rules.Match) bool {
	at := m.Act.Evidence
	if s.Rule != m.Rule.ID || s.Rule == ProvenLeak || m.Rule.Bonus > 0 || s.Line != 0 && s.Line != at.Line {
		return false
	}
	for name := at.File; name != "" && name != "." && name != "/"; name = path.Dir(name) {
		if ok, _ := path.Match(s.Path, name); ok || name == s.Path {
			return true
		}
	}
	return s.Path == ""
}

// suppress parts all matches, before the strongest of each rule is chosen, so
// that one place cannot hide another. A chain goes with the most severe finding at
// its two ends.
func suppress(matches []rules.Match, list []Suppression) (live []rules.Match, aside []Suppressed) {
	if len(list) == 0 {
		return matches, nil
	}
	gravestLive, gravestAside := map[*act.Act]int{}, map[*act.Act]int{}
	listed := map[string]bool{}
	for _, m := range matches {
		gravest := gravestLive
		if i := slices.IndexFunc(list, func(s Suppression) bool { return s.covers(m) }); i < 0 {
			live = append(live, m)
		} else {
			gravest = gravestAside
			if f := findingOf(m); !listed[f.ID+f.Message] {
				listed[f.ID+f.Message] = true
				aside = append(aside, Suppressed{f, list[i].Reason, list[i].Expires})
			}
		}
		gravest[m.Act] = max(gravest[m.Act], severityPoints[Severity(m.Rule.Severity)])
	}
	slices.SortStableFunc(aside, func(a, b Suppressed) int { return b.weight() - a.weight() })
	return slices.DeleteFunc(live, func(m rules.Match) bool {
		return m.Rule.Bonus > 0 && max(gravestAside[m.Act], gravestAside[m.Source]) > max(gravestLive[m.Act], gravestLive[m.Source])
	}), aside
}
