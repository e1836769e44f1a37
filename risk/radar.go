package risk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
)

const (
	maxVulnerabilities = 25
	manyHosts          = 10 // more than this is an alert
)

// radarLevels is in rising order, with the highest total of each, and the
// verdict that calls for at least its advice.
var radarLevels = []struct {
	name    string
	ceiling int
	verdict Level
	advice  string
}{
	{"safe", 10, Safe, "install"},
	{"low", 30, Warning, "install with care"},
	{"medium", 60, Warning, "review first"},
	{"high", maxScore, Unverifiable, "do not install"},
}

func (s viewInput) radar() Radar {
	r := Radar{Alerts: s.alerts(), Advisories: []Advisory{}, Dependencies: s.dependencies}
	switch n := len(r.Alerts); {
	case n > 5:
		r.Network = 50
	case n > 2:
		r.Network = 25
	case n > 0:
		r.Network = 10
	}

	if s.advisories != nil {
		r.Advisories, r.NotChecked = s.advisories.Found, s.advisories.NotChecked
	} else {
		r.NotChecked = "advisories were not looked up"
	}
	for _, v := range r.Advisories {
		r.Vulnerabilities = min(r.Vulnerabilities+v.points(), maxVulnerabilities)
	}

	r.Permissions, r.Permission = s.firstMatch(scoreRules{
		{50, "can change the whole system", either(changesSystem, does(behavior.Container))},
		{25, "runs commands", runsCode},
		{15, "writes files", changesFiles},
		{10, "uses the network", either(reachesOut, does(behavior.NetListen, behavior.Database, mcp))},
		{0, "none found beyond reading", nil},
	})

	r.Total = min(r.Network+r.Vulnerabilities+r.Permissions, maxScore)
	for _, l := range slices.Backward(radarLevels) {
		if r.Total <= l.ceiling {
			r.Level, r.Advice = l.name, l.advice
		}
	}
	if r.Level == "high" && !s.decision.Level.above(Warning) { // power alone is no reason to refuse
		r.Advice = fmt.Sprintf("review first: it can do a great deal, though the verdict is %s", s.decision.Level)
	}
	for _, l := range radarLevels {
		if l.ceiling >= r.Total && l.name != r.Level && !l.verdict.above(s.decision.Level) {
			r.Advice = fmt.Sprintf("%s, as the verdict is %s", l.advice, s.decision.Level)
		}
	}
	return r
}

// alerts has one line for each host that calls for a look, and one if there are many.
func (s viewInput) alerts() []string {
	alerts := []string{}
	hosts := map[string]bool{}
	for _, a := range s.acts {
		if !reachesOut(a) || hosts[a.Target] {
			continue
		}
		what := alertOf(a)
		if what != "" {
			alerts = append(alerts, cite(what, a))
		}
		if what != "" || a.Target != behavior.Any {
			hosts[a.Target] = true
		}
	}
	if len(hosts) > manyHosts {
		alerts = append(alerts, fmt.Sprintf("many connections: %d hosts", len(hosts)))
	}
	return alerts
}

func alertOf(a *act.Act) string {
	switch kind := behavior.KindOfHost(a.Target); {
	case operatorOf(a) != "":
		return ""
	case kind == behavior.Address, kind == behavior.Private:
		return "literal IP address"
	case kind == behavior.Metadata:
		return "cloud metadata service"
	case kind == behavior.Paste, kind == behavior.Tunnel:
		return string(kind) + " host"
	case a.Has(label.Odd):
		return "odd domain"
	case a.Target == behavior.Any, strings.ContainsAny(a.Target, "<>"):
		return "host chosen at run time"
	}
	return "unknown host"
}
