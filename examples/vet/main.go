// Vet shows how a Go program uses skilltest: it scans a skill and, unless that
// already blocks it, runs it in a sandbox and prints what it did.
//
//	CGO_ENABLED=0 go run . ../notes-helper
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/skilltest/skilltest"
)

func main() {
	skilltest.Init() // inside a sandbox, this program is the guest

	var o skilltest.RunOptions
	flag.StringVar(&o.Sandbox.Name, "in", "", "run in this `sandbox`: worktree, docker or vm")
	flag.StringVar(&o.Sandbox.Guest, "guest", "", "use this static skilltest `binary` as the guest")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	outcome, err := vet(ctx, flag.Arg(0), o)
	stop()
	if e, ok := errors.AsType[*skilltest.Error](err); ok {
		fmt.Fprintf(os.Stderr, "%s: %q\n%s\n", e.Code, e.Cause, e.Hint)
		os.Exit(2)
	}
	fmt.Println("outcome:", outcome)
	if outcome != skilltest.Pass {
		os.Exit(1)
	}
}

func vet(ctx context.Context, source string, o skilltest.RunOptions) (skilltest.Outcome, error) {
	report, err := skilltest.Scan(ctx, source, o.ScanOptions)
	if err != nil {
		return skilltest.Undecided, err
	}
	fmt.Printf("read: %q is %s\n", report.Skill, report.Decision.Level) // %q, as the skill chose its name
	if skilltest.Decide(report, false) == skilltest.Block {
		return skilltest.Block, nil
	}

	report, err = skilltest.Run(ctx, source, o)
	if err != nil {
		return skilltest.Undecided, err
	}
	fmt.Printf("ran:  %s, %s in %s\n", report.Decision.Level, report.Run.Outcome, report.Run.Sandbox)
	for _, step := range report.Run.Steps {
		fmt.Printf("  %s: %q\n", step.Status, step.Command)
	}
	for _, finding := range report.Decision.Findings {
		fmt.Printf("  %s: %q\n", finding.Severity, finding.Message)
	}
	return skilltest.Decide(report, false), nil
}
