package main

import (
	"os"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/policy"
	"github.com/skilltest/skilltest/internal/report"
)

type exitCode int

const (
	exitOK      exitCode = 0
	exitWarning exitCode = 10
	exitBlocked exitCode = 20
	exitError   exitCode = 30
)

var exitCodes = [...]exitCode{policy.Pass: exitOK, policy.Warn: exitWarning, policy.Block: exitBlocked, policy.Undecided: exitError}

// addOutcome adds an outcome to those of the command, which exits with the worst.
func (p *program) addOutcome(o policy.Outcome) { p.outcome = max(p.outcome, o) }

func (p *program) addError(err error) { p.addOutcome(policy.Failure(fault.From(err).Code)) }

// decider binds the user's options to [policy.Report].
func decider(o policy.Options) func(*report.Report) policy.Outcome {
	return func(r *report.Report) policy.Outcome { return policy.Report(r, o) }
}

// fail reports the error that ended a command.
func (p *program) fail(err error, asJSON bool) {
	p.term.error(err)
	if asJSON || p.json {
		_, _ = os.Stdout.Write(report.JSON(report.NewFailure(err, ""), true)) // it is on standard error already
	}
	p.addError(err)
}
