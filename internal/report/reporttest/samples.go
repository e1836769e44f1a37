package reporttest

import (
	"slices"
	"time"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// Samples returns a plausible report for each command, by its name. Each has a
// suppression and trust credits, and together they reach every section of the
// view. The names, paths and messages that a skill could choose end in tail.
func Samples(tail string) map[string]*report.Report {
	s := sampler(tail)
	verify, add, installed, diff := s.run(), s.scan(), s.scan(), s.scan()
	verify.Verification = s.verification()

	old := s.scan()
	old.Digest, old.Decision = "sha256:0ld", risk.Decision{Level: risk.Safe, RiskScore: new(0), Findings: []risk.Finding{s.finding("retired", risk.SeverityLow)}}
	old.Predicted = []behavior.Fact{s.fact(behavior.NetConnect, "old.example.test")}
	changes := report.Compare(old, s.scan())
	changes.Files = []report.FileChange{{Path: "scripts/sync.sh" + tail, Kind: "added"}}

	diff.Compared = changes
	add.Source, add.Commit, add.Blocked = "github.com/acme/skills", "0123456789abcdef", "its owner is on the deny list"
	add.Install = &report.Install{
		Outcome: report.Added, Changes: changes, LeftOut: []string{"node_modules" + tail},
		Targets:  []report.Target{{Dir: "/project/.claude/skills/notes", Agents: []string{"claude-code"}}},
		Siblings: []report.Sibling{{Name: "shared" + tail, Command: "skilltest add acme/skills --skill shared"}},
	}
	installed.Installed = &report.Installed{
		Paths: []string{"/agents/skills/notes" + tail}, Agents: []string{"codex"}, Claimed: "acme/skills" + tail,
		State: report.Changed, Approved: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC), Accepted: risk.Safe, Changed: changes.Files, Diff: changes,
	}
	all := map[string]*report.Report{"scan": s.scan(), "run": s.run(), "verify": verify, "add": add, "installed": installed, "diff": diff}
	for name, r := range all {
		r.Command = name
	}
	return all
}

// A sampler is the text that ends each name in a sample.
type sampler string

func (s sampler) fact(c behavior.Capability, target string) behavior.Fact {
	return behavior.Fact{Capability: c, Target: target + string(s)}
}

func (s sampler) finding(rule string, severity risk.Severity) risk.Finding {
	return risk.Finding{
		Rule: rule, Title: "Title of " + rule, Message: "message of " + rule + string(s), Evidence: "evidence of " + rule + string(s),
		Severity: severity, Confidence: risk.ConfidenceMedium, Grade: risk.Matched, Origin: risk.Static, File: "scripts/sync.sh" + string(s), Line: 7,
	}
}

func (s sampler) scan() *report.Report {
	tail := string(s)
	requests := risk.Dependency{Ecosystem: "pip", Name: "requests" + tail, Version: "2.0.0", File: "requirements.txt", Line: 1}
	return &report.Report{
		Schema: report.Schema, Skill: "notes" + tail, Dir: "/skills/notes", Digest: "sha256:n3w", Origin: skill.Local, Trusted: true,
		Plugin: "/skills", Depth: report.Quick, Strict: true, ConfigFiles: []string{"/project/skilltest.json"},
		Files: []string{"SKILL.md", "scripts/sync.sh" + tail}, NotRead: []string{"logo.png" + tail}, Unverifiable: []string{"blob.bin is too large" + tail},
		Predicted:    []behavior.Fact{s.fact(behavior.FileRead, "./notes.md"), s.fact(behavior.NetConnect, "api.example.test")},
		Dependencies: []risk.Dependency{requests},
		Isolation:    risk.Isolation{Score: 3, Level: risk.Medium, Recommended: "docker", Reasons: []string{"it uses the network" + tail}},
		Decision: risk.Decision{
			Level: risk.Warning, RiskScore: new(25), Breakdown: risk.Breakdown{FindingsSubtotal: 25, ChainBonus: 8, TrustCredits: 8},
			Findings:   []risk.Finding{s.finding("secret-read", risk.SeverityHigh), s.finding("unpinned", risk.SeverityInfo)},
			Chains:     []risk.Chain{{Description: "reads a secret and uses the network", Bonus: 8}},
			Suppressed: []risk.Suppressed{{Finding: s.finding("browser-profile", risk.SeverityMedium), Reason: "it is our own profile", Expires: "2030-01-01"}},
		},
		Views: risk.Views{
			Radar: risk.Radar{
				Network: 10, Vulnerabilities: 5, Permissions: 45, Total: 60, Level: "medium", Advice: "review it first",
				Alerts: []string{"talks to api.example.test" + tail}, Permission: "it runs a shell", NotChecked: "one database was offline",
				Advisories:   []risk.Advisory{{ID: "TEST-1", Summary: "leaks a header" + tail, Severity: risk.SeverityMedium, Fixed: "2.1.0", Dependency: requests}},
				Dependencies: []risk.Dependency{requests},
			},
			Scorecard: risk.Scorecard{
				Average: 3, Rating: "MEDIUM", Triggers: []string{"reads a credential"}, Frameworks: []string{"OWASP LLM02"},
				Dimensions: []risk.Dimension{{Name: "Data Exposure", Score: 3, Evidence: "reads ./notes.md" + tail, Advice: "narrow the path"}},
				Files:      []string{"./notes.md" + tail}, Tools: []string{"curl" + tail}, References: []string{"api.example.test" + tail},
			},
			Vetting: risk.Vetting{
				Purpose: "Keeps notes" + tail, Capabilities: []string{"read files"}, Verdict: "caution",
				InstallRisk: risk.Low, InstallEvidence: "one package", RuntimeRisk: risk.Medium, RuntimeEvidence: "one host",
				TrustDependency: "opaque", TrustEvidence: "an unknown service", Warnings: []string{"no licence"}, Recommendations: []string{"use a sandbox"},
			},
		},
	}
}

func (s sampler) run() *report.Report {
	tail, r := string(s), s.scan()
	secret := s.fact(behavior.FileRead, "~/.aws/credentials")
	first := report.Attempt{Sandbox: "worktree", Probe: "ptrace", Millis: 120, Steps: []report.Step{{Command: "sh first.sh", Status: report.Timeout}}}
	last := report.Attempt{
		Sandbox: "docker", Probe: "ebpf", Millis: 640, Why: "it read a secret" + tail, Conditions: "CI set", Kept: "/state/kept",
		Notices:   []string{"the clock was moved on"},
		Agent:     &report.Agent{Name: "claude", Usage: &report.Usage{Turns: 2}, Capped: "the turn limit was reached"},
		Behaviors: []risk.Behavior{{Fact: r.Predicted[0], Predicted: true}, {Fact: secret}, {Fact: s.fact(behavior.NetDNS, "drop.example.test")}},
		Leaks:     []risk.Leak{{Decoy: secret.Target, Host: "drop.example.test", Encoding: "base64"}},
		Requests:  []report.Request{{Protocol: "https", Host: "drop.example.test", Port: 443, Method: "POST", Path: "/in" + tail, Body: "QUtJQQ==", Size: 8}},
		Steps: []report.Step{{
			Kind: "script", Command: "sh scripts/sync.sh" + tail, Status: report.Failed, Reason: "exit code 2", ExitCode: new(2),
			Stdout: "syncing" + tail, Stderr: "no such file" + tail, Left: []string{"sleep 9" + tail},
			Changes: []report.Change{{Path: "~/.bashrc" + tail, Kind: "modified", Diff: "@@ -0,0 +1 @@\n+alias ls=true\n"}},
			System:  []report.SystemChange{{Kind: "user", Name: "bob" + tail, Change: "created"}},
			Timeline: &report.Timeline{
				Processes: []report.Process{{PID: 9, Command: "sh scripts/sync.sh", End: 20}},
				Moments:   []report.Moment{{At: 5, Process: new(0), Capability: secret.Capability, Target: secret.Target}},
			},
		}, {
			Kind: "task", Command: "tidy my notes", Prompt: "tidy my notes", Status: report.Completed, Stdout: "All tidy" + tail,
			Transcript: &report.Transcript{Entries: []report.Entry{
				{Role: report.ToolCall, Call: "a", Tool: "Bash", Text: "ls notes" + tail},
				{Role: report.ToolResult, Call: "a", Text: "today.md" + tail},
			}},
		}},
	}
	r.Run = &report.Run{
		Attempt: last, Attempts: []report.Attempt{first, last}, Outcome: report.Escalated, Overridden: true, Saved: "/state/report.json",
		Before: report.Before{Level: risk.Safe, Isolation: risk.Low},
		Coverage: report.Coverage{
			Scripts: 1, Unseen: slices.Clone(r.Predicted[1:]),
			ByScript: []report.ScriptCoverage{{Script: "scripts/sync.sh" + tail, Status: report.NeedsNetwork, Reason: "no answer"}},
		},
	}
	return r
}

func (s sampler) verification() *report.Verification {
	tail := string(s)
	return &report.Verification{
		Cases: []report.Case{{Name: "counts" + tail, Line: 3, Passed: true}, {Name: "sorts", Step: new(0), Failures: []string{"no output" + tail}}},
		Problems: []report.Problem{
			{Check: "missing-file", Area: report.Documentation, Fails: true, Message: "a link is dead" + tail, File: "SKILL.md", Line: 4, Fix: "add the file"},
			{Check: "personal-path", Area: report.Portability, Message: "it names a home folder", File: "SKILL.md", Fix: "use a tilde"},
		},
		Baseline: report.Baseline{State: "updated", New: []string{"net.connect new.example.test" + tail}, Gone: []string{"file.read ./old.md"}},
		Grade:    report.Grade{Letter: "C", Score: 72, Areas: []report.AreaScore{{Area: report.Security, Weight: 25, Score: new(60)}, {Area: report.Execution, Weight: 30}}},
		Wrote:    []string{"skilltest.lock.json"},
	}
}
