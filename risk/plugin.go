package risk

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/skilltest/skilltest/risk/internal/rules"
	"github.com/skilltest/skilltest/skill"
)

// memberFolders returns the folder of each skill in a plugin, at any depth, sorted.
func memberFolders(s *skill.Snapshot) (folders []string) {
	_, members := s.Split()
	for _, m := range members {
		folders = append(folders, m.Dir)
		for _, inner := range memberFolders(m.Snapshot) {
			folders = append(folders, path.Join(m.Dir, inner))
		}
	}
	slices.Sort(folders)
	return folders
}

// withWorstMember rescores a plugin as the worst of its skills, each taken with
// the plugin's own parts. Adding them all up would make a hundred harmless skills
// UNSAFE. The findings of every skill stay listed.
func withWorstMember(all Decision, matches []rules.Match, members []string, o Options) Decision {
	var own []rules.Match
	byMember := map[string][]rules.Match{}
	for _, m := range matches {
		if member := memberOf(m.Act.Evidence.File, members); member != "" {
			byMember[member] = append(byMember[member], m)
		} else {
			own = append(own, m)
		}
	}
	if len(byMember) < 2 {
		return all
	}
	own = rules.Strongest(own)
	var worst Decision
	for _, member := range slices.Sorted(maps.Keys(byMember)) {
		d := tally(slices.Concat(own, byMember[member]), o)
		if worst.RiskScore == nil || d.Level.above(worst.Level) || d.Level == worst.Level && *d.RiskScore > *worst.RiskScore {
			if worst = d; *d.RiskScore != *all.RiskScore {
				worst.Reason = cmp.Or(d.Reason, "that of its worst skill, "+member)
			}
		}
	}
	// A rule's strongest match may lie in another skill, so those that count come first.
	counted := worst.Findings
	for _, f := range all.Findings {
		if !slices.ContainsFunc(counted, func(c Finding) bool { return c.ID == f.ID }) {
			worst.Findings = append(worst.Findings, f)
		}
	}
	return worst
}

// memberOf returns the innermost of the sorted folders that holds a file, or "".
func memberOf(file string, folders []string) string {
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, found := slices.BinarySearch(folders, dir); found {
			return dir
		}
	}
	return ""
}
