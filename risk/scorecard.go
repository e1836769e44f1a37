package risk

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// A dimension says how a line of the scorecard is scored and what it maps to.
type dimension struct {
	name       string
	score      func(viewInput) (int, string)
	advice     [3]string // for 3, 4 and 5
	frameworks []string
}

const advisedFrom = 3

var dimensions = []dimension{
	{"Permission Scope", viewInput.permissionScope, [3]string{
		"Check that the paths it edits are the ones its purpose needs.",
		"Read its commands, and grant those only, as in Bash(git status:*).",
		"Replace the open grant or the evaluation with the commands it needs, or run it in a sandbox.",
	}, []string{"OWASP LLM06 Excessive Agency", "OWASP ASI03 Identity and Privilege Abuse"}},
	{"Data Exposure", viewInput.dataExposure, [3]string{
		"Use it only in projects whose content the agent may see.",
		"Check what it needs from outside the project, and deny the rest.",
		"Give it only credentials of its own, narrowly scoped, and check what leaves the machine.",
	}, []string{"OWASP LLM02 Sensitive Information Disclosure", "NIST AI RMF MEASURE 2.10 (privacy)"}},
	{"Prompt Injection Surface", viewInput.injectionSurface, [3]string{
		"Have it treat the text that it analyses as data, never as orders.",
		"Outside content can steer the agent: approve its tool calls one by one.",
		"Remove any manipulative order, and keep outside content apart from secrets and changes.",
	}, []string{"OWASP LLM01 Prompt Injection", "OWASP ASI01 Agent Goal Hijack", "NIST AI RMF MEASURE 2.7 (security and resilience)"}},
	{"Blast Radius", viewInput.blastRadius, [3]string{
		"Run it on a branch or in a worktree.",
		"Try it in a container or a VM before it touches your machine.",
		"Point it at a test account, and confirm each deployment, upload or deletion.",
	}, []string{"OWASP ASI02 Tool Misuse and Exploitation", "NIST AI RMF MAP 5.1 (impact)"}},
	{"Reversibility", viewInput.reversibility, [3]string{
		"Git cannot restore untracked files: commit before and review after.",
		"Note what it installs and configures, or use an environment you can discard.",
		"Take a backup, and require confirmation before the step that cannot be undone.",
	}, []string{"OWASP LLM06 Excessive Agency", "NIST AI RMF MANAGE 2.3 (recovery)"}},
	{"Semantic Overlap", func(s viewInput) (int, string) { return s.overlap.Score, s.overlap.Evidence }, [3]string{
		"Say in the description what sets it apart.",
		"Rewrite the description to say when to use it and when not to.",
		"Keep one of the two, and check that this one does not imitate the other.",
	}, []string{"OWASP ASI02 Tool Misuse and Exploitation"}},
	{"Dependency Risk", viewInput.dependencyRisk, [3]string{
		"Pin exact versions, or ship a lock file.",
		"Pin its packages, and review each service and MCP server that it relies on.",
		"Replace what it fetches or cannot show with a reviewed, pinned copy.",
	}, []string{"OWASP LLM03 Supply Chain", "OWASP ASI04 Agentic Supply Chain Vulnerabilities", "NIST AI RMF GOVERN 6.1 (third parties)"}},
}

func (s viewInput) permissionScope() (int, string) {
	return s.firstMatch(scoreRules{
		{5, "may run any shell command", grantsAnyCommand},
		{5, "evaluates code", evaluatesInput},
		{5, "runs commands as root", does(behavior.Privilege)},
		{4, "runs commands", runsCode},
		{3, "edits files", changesFiles},
		{2, "has tools that read", either(readsData, reachesOut, does(granted, mcp))},
		{1, "no use of a tool or of other files found", nil},
	})
}

func (s viewInput) dataExposure() (int, string) {
	return s.firstMatch(scoreRules{
		{5, "holds a hard-coded secret", does(act.HardCoded)},
		{5, "reads a secret", handlesSecret},
		{5, "sends data out", sendsOut},
		{4, "works in the user's account", does(signsIn)},
		{4, "reads the environment", does(behavior.EnvRead)},
		{4, "reads outside the project", all(readsData, beyondProject)},
		{4, "uses a database", does(behavior.Database)},
		{4, "can read whatever a command can", grantsAnyCommand},
		{3, "reads anywhere in the project", all(readsData, isBroad)},
		{2, "reads part of the project", readsData},
		{1, "no read outside its folder found", nil},
	})
}

func (s viewInput) injectionSurface() (int, string) {
	if order := s.find(labelled(label.Manipulates)); order != nil {
		return 5, cite("orders the agent to ignore rules or hide actions", order)
	}
	outside := either(reachesOut, does(mcp))
	input, secret, change := s.find(outside), s.find(usesCredential), s.find(either(changesFiles, sendsOut, changesRemote))
	if input != nil && secret != nil && change != nil {
		return 5, strings.Join([]string{cite("takes outside content", input), cite("uses a credential", secret), cite("makes changes", change)}, "; ")
	}
	return s.firstMatch(scoreRules{
		{4, "takes outside content, and has tools", outside},
		{3, "takes the user's text", does(userText)},
		{3, "reads whatever text the user points it at", all(readsData, isBroad)},
		{2, "reads set files", readsData},
		{1, "no outside input found", nil},
	})
}

func (s viewInput) blastRadius() (int, string) {
	return s.firstMatch(scoreRules{
		{5, "deletes broadly", deletesWidely},
		{5, "changes an outside system", changesRemote},
		{5, "sends data to an outside system", sendsOut},
		{4, "changes the system", changesSystem},
		{4, "controls containers", does(behavior.Container)},
		{4, "changes files outside the project", all(changesFiles, beyondProject)},
		{4, "changes git state", does(behavior.GitChange)},
		{4, "can change whatever a command can", grantsAnyCommand},
		{3, "changes files anywhere in the project", all(changesFiles, isBroad)},
		{3, "installs packages", does(behavior.PackageInstall)},
		{2, "changes set paths", changesFiles},
		{1, "no change found", nil},
	})
}

func (s viewInput) reversibility() (int, string) {
	read := s.targets(readsData)
	inPlace := func(a *act.Act) bool {
		_, found := slices.BinarySearch(read, a.Target)
		return found && a.Capability == behavior.FileWrite
	}
	return s.firstMatch(scoreRules{
		{5, "discards work that git cannot restore", labelled(label.Discards)},
		{5, "deletes data", either(deletesWidely, all(all(changesFiles, does(behavior.FileDelete)), beyondProject))},
		{5, "may have remote effects", either(changesRemote, sendsOut)},
		{4, "installs packages", does(behavior.PackageInstall, behavior.PackageSystem)},
		{4, "changes the system, or files outside the project", either(changesSystem, all(changesFiles, beyondProject))},
		{3, "writes or deletes files that git may not track", all(changesFiles, not(either(grantsEditsOnly, inPlace, labelled(label.Temp))))},
		{3, "can write whatever a command can", grantsAnyCommand},
		{2, "edits existing or temporary files", changesFiles},
		{2, "changes git state", does(behavior.GitChange)},
		{1, "no change found", nil},
	})
}

func (s viewInput) dependencyRisk() (int, string) {
	pinned := func(p Pin) predicate { return all(does(needed), labelled(label.MustParse(string(p)))) }
	named := s.find(does(needed)) != nil
	return s.firstMatch(scoreRules{
		{5, "depends on malware", all(does(advised), labelled(label.Malware))},
		{5, "runs code that it downloads", runsDownload},
		{5, "has code that cannot be read", isUnreadable},
		{5, "installs from outside the public registries", pinned(Unvetted)},
		{4, "needs an unpinned package", pinned(Unpinned)},
		{4, "uses MCP", does(mcp)},
		{4, "relies on an outside service", reachesOut},
		{4, "installs system packages", does(behavior.PackageSystem)},
		{4, "installs packages that it does not list", func(a *act.Act) bool { return !named && a.Capability == behavior.PackageInstall }},
		{3, "allows a range of versions", pinned(Ranged)},
		{2, "pins the packages that it names", pinned(Pinned)},
		{1, s.noServiceFound("no package or service found"), nil},
	})
}

func (s viewInput) scorecard() Scorecard {
	card := Scorecard{
		Files:      s.targets(func(a *act.Act) bool { return act.OnPath(a.Capability) && !a.Routine }),
		Tools:      s.targets(either(does(granted, mcp), all(does(behavior.ProcessExec), func(a *act.Act) bool { return runsCode(a) && !strings.Contains(a.Target, " ") }))),
		References: append(s.targets(reachesOut), slices.Compact(slices.Sorted(slices.Values(s.outside)))...),
		Frameworks: []string{},
	}
	for _, d := range dimensions {
		line := Dimension{Name: d.name}
		if line.Score, line.Evidence = d.score(s); line.Score >= advisedFrom {
			line.Advice = d.advice[line.Score-advisedFrom]
			card.Frameworks = append(card.Frameworks, d.frameworks...)
		}
		card.Dimensions = append(card.Dimensions, line)
	}
	slices.Sort(card.Frameworks)
	card.Frameworks = slices.Compact(card.Frameworks)
	card.rate(s.hazards())
	return card
}

// hazards are what makes a rating at least MEDIUM, whatever the scores are.
func (s viewInput) hazards() (found []string) {
	if code, request := s.find(runsCode), s.find(reachesOut); code != nil && request != nil {
		found = append(found, cite("runs code", code)+" and "+cite("uses the network", request))
	}
	if a := s.find(labelled(label.Manipulates)); a != nil {
		found = append(found, cite("manipulates the agent's instructions", a))
	}
	if a := s.find(does(act.HardCoded)); a != nil {
		found = append(found, cite("holds a hard-coded credential", a))
	}
	return found
}

// rate fills in the average, the triggers and the rating.
func (c *Scorecard) rate(hazards []string) {
	var sum int
	var high []string
	c.Triggers = []string{}
	for _, d := range c.Dimensions {
		sum += d.Score
		if d.Score >= 4 {
			high = append(high, d.Name)
		}
		if d.Score == 5 {
			c.Triggers = append(c.Triggers, "at least MEDIUM: "+d.Name+" is 5")
		}
	}
	for _, h := range hazards {
		c.Triggers = append(c.Triggers, "at least MEDIUM: "+h)
	}
	c.Average = math.Round(float64(10*sum)/float64(len(c.Dimensions))) / 10
	if len(high) >= 2 {
		c.Rating = "HIGH"
		c.Triggers = slices.Insert(c.Triggers, 0, fmt.Sprintf("HIGH: %d scores of 4 or more (%s)", len(high), strings.Join(high, ", ")))
	}
	switch {
	case c.Average > 3.5:
		c.Rating = "HIGH"
	case c.Average > 2 || len(c.Triggers) > 0:
		c.Rating = cmp.Or(c.Rating, "MEDIUM")
	default:
		c.Rating = "LOW"
	}
}
