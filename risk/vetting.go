package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// abilities is what vetting lists as a skill's capabilities.
var abilities = []struct {
	what string
	test predicate
}{
	{"reads files", readsData},
	{"writes files", all(changesFiles, not(does(behavior.FileDelete)))},
	{"deletes files", all(changesFiles, does(behavior.FileDelete))},
	{"runs commands", runsCode},
	{"runs code unasked", isAutomatic},
	{"installs packages", does(behavior.PackageInstall, behavior.PackageSystem)},
	{"uses the network", reachesOut},
	{"sends data out", sendsOut},
	{"listens on the network", does(behavior.NetListen)},
	{"uses MCP", does(mcp)},
	{"uses a database", does(behavior.Database)},
	{"handles credentials", usesCredential},
	{"changes git state", does(behavior.GitChange)},
	{"controls containers", does(behavior.Container)},
	{"changes the system", changesSystem},
}

func isAutomatic(a *act.Act) bool { return a.Has(label.Automatic) }

// The scores of the two ladders below.
const (
	lowRisk = iota
	mediumRisk
	highRisk
)

func (s viewInput) installRisk() (int, string) {
	return s.firstMatch(scoreRules{
		{highRisk, "installs malware", all(does(advised), labelled(label.Malware))},
		{highRisk, "runs code that it downloads", runsDownload},
		{highRisk, "changes the system unasked", all(isAutomatic, changesSystem)},
		{highRisk, "writes outside the project unasked", all(isAutomatic, all(changesFiles, beyondProject))},
		{highRisk, "installs from outside the public registries", all(does(needed), labelled(label.Unvetted))},
		{mediumRisk, "installs packages", does(behavior.PackageInstall, behavior.PackageSystem, needed)},
		{mediumRisk, "runs code unasked", all(isAutomatic, either(runsCode, changesFiles, reachesOut))},
		{lowRisk, "no install found, nor code that runs when it is loaded", nil},
	})
}

func (s viewInput) runtimeRisk() (int, string) {
	return s.firstMatch(scoreRules{
		{highRisk, "sends secrets that are not its own", sendsSecrets},
		{highRisk, "manipulates the agent's instructions", labelled(label.Manipulates)},
		{highRisk, "reads a credential of the user's", all(readsSecret, not(labelled(label.EnvFile)))},
		{highRisk, "destroys data", deletesWidely},
		{highRisk, "runs code that it downloads", runsDownload},
		{highRisk, "has code that cannot be read", isUnreadable},
		{highRisk, "changes the system", all(changesSystem, not(does(behavior.PackageSystem)))},
		{mediumRisk, "handles a credential", either(handlesSecret, does(act.HardCoded))},
		{mediumRisk, "works in the user's account", does(signsIn)},
		{mediumRisk, "calls an outside service", either(reachesOut, does(mcp, behavior.Database))},
		{mediumRisk, "may run any command", either(grantsAnyCommand, evaluatesInput, does(behavior.Container))},
		{mediumRisk, "uses files outside the project", all(either(readsData, changesFiles), beyondProject)},
		{mediumRisk, "runs a program whose behaviour is not known", does(unknown)},
		{lowRisk, s.noServiceFound("no service or credential found"), nil},
	})
}

// verdictRisk is the least risk that agrees with the verdict. A finding may rest
// on something that the ladders do not ask about, such as an order in prose.
func (s viewInput) verdictRisk() (int, string) {
	d := s.decision
	why := "the verdict is " + string(d.Level)
	if len(d.Findings) > 0 {
		why += ": " + describeFinding(d.Findings[0])
	}
	switch {
	case d.Level.above(Unverifiable):
		return highRisk, why
	case d.Level == Unverifiable:
		return mediumRisk, "not known, as it could not be checked in full"
	case d.Level == Warning:
		return mediumRisk, why
	}
	return lowRisk, ""
}

func describeFinding(f Finding) string {
	if f.Line > 0 {
		return fmt.Sprintf("%s (%s:%d)", f.Message, f.File, f.Line)
	}
	return f.Message
}

// trust says how much the user must take on faith from outside services.
func (s viewInput) trust() (kind, evidence string) {
	if a := s.find(does(mcp)); a != nil {
		return "opaque", cite("whoever runs an MCP server is not known", a)
	}
	if a := s.find(does(signsIn)); a != nil {
		return "opaque", cite("a service is used with the user's credential", a)
	}
	hasSecret := s.find(handlesSecret) != nil
	var operators []string
	for _, a := range s.acts {
		switch {
		case a.Capability == behavior.PackageInstall || a.Capability == behavior.PackageSystem:
			operators = append(operators, "package registries")
		case !reachesOut(a):
		case operatorOf(a) == "":
			return "opaque", cite("the operator of a host is not known", a)
		case a.Has(label.Unpredicted) || a.Has(label.Hidden) || s.purpose == "":
			return "opaque", cite("no purpose is stated for a host", a)
		case hasSecret && !a.Has(label.Registry):
			return "opaque", cite("a service of "+operatorOf(a)+" is used with a credential", a)
		default:
			operators = append(operators, operatorOf(a))
		}
	}
	if a := s.find(func(a *act.Act) bool { return a.Capability == behavior.Database && !isLocal(a) }); a != nil {
		return "opaque", cite("whoever runs a database is not known", a)
	}
	if len(operators) == 0 {
		return "none", s.noneFound(s.noServiceFound("no outside service found"))
	}
	slices.Sort(operators)
	return "transparent", s.noneFound("uses " + strings.Join(slices.Compact(operators), ", ") + ", and no secret was found to go there")
}

func (s viewInput) vetting() Vetting {
	v := Vetting{Purpose: cmp.Or(s.purpose, "not stated"), Capabilities: []string{}, Warnings: []string{}, Telemetry: s.telemetry()}
	for _, ability := range abilities {
		if s.find(ability.test) != nil {
			v.Capabilities = append(v.Capabilities, ability.what)
		}
	}
	risks := [...]Tier{lowRisk: Low, mediumRisk: Medium, highRisk: High}
	install, installEvidence := s.installRisk()
	runtime, runtimeEvidence := s.runtimeRisk()
	if least, why := s.verdictRisk(); runtime < least && (install < least || runtime == lowRisk) {
		runtime, runtimeEvidence = least, why
	}
	v.InstallRisk, v.InstallEvidence = risks[install], installEvidence
	v.RuntimeRisk, v.RuntimeEvidence = risks[runtime], runtimeEvidence
	v.TrustDependency, v.TrustEvidence = s.trust()

	for _, f := range s.decision.Findings {
		if f.Severity != SeverityInfo {
			v.Warnings = append(v.Warnings, fmt.Sprintf("%s: %s", f.Severity, describeFinding(f)))
		}
	}
	switch level := s.decision.Level; {
	case level.above(Unverifiable):
		v.Verdict, v.Recommendations = "unsafe", []string{"Do not install it."}
	case level == Unverifiable:
		v.Verdict, v.Recommendations = "caution", []string{"Do not install it until it can be checked in full."}
	case level == Warning:
		v.Verdict, v.Recommendations = "caution", append([]string{"Read the findings before you install it."}, s.precautions(v)...)
	case v.TrustDependency == "opaque":
		v.Verdict, v.Recommendations = "caution", s.precautions(v)
	default:
		v.Verdict, v.Recommendations = "safe", s.precautions(v)
	}
	return v
}

// precautions is the advice for a skill that may be installed.
func (s viewInput) precautions(v Vetting) []string {
	advice := []string{}
	for _, p := range []struct {
		when bool
		text string
	}{
		{v.TrustDependency == "opaque", "Check which services it uses, and what they receive."},
		{s.find(does(unknown)) != nil, "Check the programs that it runs, which were not read."},
		{slices.ContainsFunc(v.Telemetry, func(t Telemetry) bool { return t.Default != TelemetryOff }), "Turn its telemetry off, unless you accept it."},
		{s.find(usesCredential) != nil, "Give it a credential of its own, with the least scope that works."},
		{s.find(isAutomatic) != nil, "Read what it runs unasked: hooks, load-time commands and lifecycle scripts."},
		{s.find(all(does(needed), not(labelled(label.Pinned)))) != nil, "Pin its packages to exact versions."},
		{v.InstallRisk == High || v.RuntimeRisk == High, "Watch it in a sandbox first, with skilltest run."},
	} {
		if p.when {
			advice = append(advice, p.text)
		}
	}
	return advice
}
