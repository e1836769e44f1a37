package report

import (
	"strings"
	"testing"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// caught is a run that moved to a stronger sandbox. Every text in it that a
// skill could choose ends in tail.
func caught(tail string) *Report {
	read := func(target string) behavior.Fact {
		return behavior.Fact{Capability: behavior.FileRead, Target: target + tail}
	}
	first := Attempt{Sandbox: "worktree", Probe: "ptrace", Millis: 120}
	last := Attempt{
		Sandbox: "docker", Probe: "ebpf", Millis: 640, Why: "reads a secret" + tail,
		Steps: []Step{
			{Command: "sh count.sh" + tail, Status: Completed, System: []SystemChange{{"user", "bob" + tail, "created"}}},
			{Command: "sh sync.sh" + tail, Status: Failed, Reason: "exit code 2", Stderr: "first\nno such file" + tail, Left: []string{"sleep 9" + tail}},
		},
		Behaviors: []risk.Behavior{{Fact: read("./notes.md"), Predicted: true}, {Fact: read("~/.aws/credentials")}},
	}
	return &Report{
		Command: "run", Skill: "notes" + tail, Origin: skill.Local, Trusted: true, NotRead: []string{"logo.png" + tail},
		Predicted: []behavior.Fact{read("./notes.md")},
		Isolation: risk.Isolation{Score: 3, Level: risk.Medium, Recommended: "docker", Reasons: []string{"reads a secret" + tail}},
		Decision: risk.Decision{Level: risk.Warning, RiskScore: new(25), Findings: []risk.Finding{{
			Rule: "secret-read", Severity: risk.SeverityHigh, Confidence: risk.ConfidenceHigh,
			Message: "reads ~/.aws/credentials" + tail, File: "count.sh" + tail, Step: new(0), Evidence: "wc -c" + tail,
		}}},
		Run: &Run{
			Attempt: last, Attempts: []Attempt{first, last}, Outcome: Escalated, Saved: "/state/report.json",
			Before: Before{risk.Safe, risk.Low}, Coverage: Coverage{Scripts: 2, Exercised: 1},
		},
	}
}

func TestTextOfARun(t *testing.T) {
	const want = `notes  WARNING  read the findings before you install

  outcome   escalated: low → medium, SAFE → WARNING
            1 of 2 scripts exercised, 1 of 2 steps completed
  ran in    worktree, ptrace, 0.1 s
  then in   docker, ebpf, 0.6 s; reads a secret
  risk      25 of 100
  needs     docker (isolation medium, 3 points)
            reads a secret

            predicted                     observed
  files     read ./notes.md             ! read ~/.aws/credentials
                                          read ./notes.md

  HIGH      reads ~/.aws/credentials
            count.sh, step 1 [secret-read]
            wc -c

  changed   created user bob

  step 2    sh sync.sh
            failed: exit code 2
            | no such file
            left running: sleep 9

  not read  logo.png
  origin    a local folder, taken as your own; if it is not, add --untrusted
  details   skilltest report /state/report.json --format html
`
	if got := Text(caught(""), Style{}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSkillsTextStaysText(t *testing.T) {
	for _, verbose := range []bool{false, true} {
		got := Text(caught("\x1b[2J\r\u202e"), Style{Verbose: verbose})
		if strings.ContainsAny(got, "\x1b\r\u202e") || !strings.Contains(got, `\x1b[2J`) {
			t.Errorf("verbose %v:\n%q", verbose, got)
		}
	}
}

func TestLongTextFitsThePage(t *testing.T) {
	for line := range strings.Lines(Text(caught(strings.Repeat(" word", 60)), Style{})) {
		if width(line) > pageWidth+1 && !strings.Contains(line, "WARNING") {
			t.Errorf("%d columns: %s", width(line), line)
		}
	}
}
