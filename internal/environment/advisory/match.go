package advisory

import (
	"cmp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"github.com/skilltest/skilltest/risk"
)

// A record is what one advisory says of one range of one package.
type record struct {
	ID       string `json:"id"`
	Summary  string `json:"summary"`
	Severity string `json:"severity"`
	Malware  bool   `json:"malware"`
	Range    string `json:"range"` // such as ">= 1.0, < 1.4" or "= 2.0"
	Fixed    string `json:"fixed"`
}

// systems says how each ecosystem orders versions. Go's are npm's after the v.
var systems = map[string]semver.System{
	"npm": semver.NPM, "go": semver.NPM, "pip": semver.PyPI, "rust": semver.Cargo, "rubygems": semver.RubyGems,
}

var severities = map[string]risk.Severity{
	"critical": risk.SeverityCritical, "high": risk.SeverityHigh, "medium": risk.SeverityMedium, "low": risk.SeverityLow,
}

// canonical normalizes a package name as its registry does.
func canonical(ecosystem, name string) string {
	if ecosystem == "pip" || ecosystem == "rust" {
		return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return c == '-' || c == '_' || c == '.' }), "-")
	}
	return name
}

// affecting returns the advisories that bear on a dependency, each once.
//
// A range installs the newest version that it allows, so a vulnerability counts
// unless the range allows its fix. Malware counts if the range allows any of
// it, and is only possible unless the package has been malware ever since.
func affecting(d risk.Dependency, records []record) (found []risk.Advisory) {
	system := systems[d.Ecosystem]
	for _, r := range records {
		v := risk.Advisory{
			ID: r.ID, Summary: r.Summary, Severity: cmp.Or(severities[r.Severity], risk.SeverityMedium),
			Malware: r.Malware, Fixed: r.Fixed, Dependency: d,
		}
		var applies bool
		if d.Pin == risk.Pinned {
			applies = r.contains(system, d.Version)
		} else {
			overlaps, fixable := r.intersects(system, d.Version)
			applies = overlaps && (r.Malware || !fixable)
			v.Possible = r.Malware && (fixable || r.isBounded() && d.Pin == risk.Unpinned || r.isSingle())
		}
		switch i := slices.IndexFunc(found, func(o risk.Advisory) bool { return o.ID == v.ID }); {
		case !applies:
		case i < 0:
			found = append(found, v)
		case found[i].Possible:
			found[i] = v
		}
	}
	return found
}

func (r record) isBounded() bool { return strings.Contains(r.Range, "<") }

func (r record) isSingle() bool { return strings.HasPrefix(r.Range, "=") }

// contains reports whether a version is in the record's range. A version that
// cannot be compared counts as inside, since the server listed the advisory for
// it.
func (r record) contains(system semver.System, version string) bool {
	v, err := system.Parse(version)
	if err != nil {
		return true
	}
	for term := range strings.SplitSeq(r.Range, ",") {
		text := strings.TrimLeft(term, "<>= ")
		operator := term[:len(term)-len(text)]
		bound, err := system.Parse(pad(system, strings.TrimSpace(text)))
		if err == nil && !strings.Contains(operator, [...]string{"<", "=", ">"}[cmp.Compare(v.Compare(bound), 0)+1]) {
			return false
		}
	}
	return true
}

// pad completes a bound such as "0", which npm and Cargo would read as a wildcard.
func pad(system semver.System, version string) string {
	if system != semver.NPM && system != semver.Cargo {
		return version
	}
	return version + strings.Repeat(".0", max(2-strings.Count(version, "."), 0))
}

// intersects reports whether the constraint spec allows an affected version,
// and whether it allows the fixed one. A constraint that is empty or cannot be
// parsed allows every version.
func (r record) intersects(system semver.System, spec string) (overlaps, fixable bool) {
	allowed, err := system.ParseConstraint(spec)
	if spec == "" || err != nil {
		return true, r.Fixed != ""
	}
	fixable = allowed.Match(pad(system, r.Fixed)) && r.Fixed != ""
	text := r.Range
	switch {
	case system == semver.NPM:
		text = strings.ReplaceAll(text, ",", " ")
	case system == semver.PyPI && r.isSingle():
		text = "=" + text
	}
	affected, err := system.ParseConstraint(text)
	if err != nil {
		return true, fixable
	}
	both := allowed.Set()
	return both.Intersect(affected.Set()) != nil || !both.Empty(), fixable
}
