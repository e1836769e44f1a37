package main

import (
	"os"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

type exitCode int

const (
	exitOK      exitCode = 0
	exitWarning exitCode = 10 // a warning was not accepted
	exitBlocked exitCode = 20
	exitError   exitCode = 30 // skilltest could not do its job
)

var errInterrupted = fault.New(fault.Interrupted, "interrupted", "")

// exitForReport puts policy before the verdict. A verification has weighed both.
func exitForReport(r *report.Report, acceptWarning bool) exitCode {
	if agentFailed(r) {
		return exitError
	}
	if v := r.Verification; v != nil {
		return map[bool]exitCode{true: exitOK, false: exitBlocked}[v.Passed]
	}
	if r.Blocked != "" {
		return exitBlocked
	}
	return exitForVerdict(r.Decision.Level, acceptWarning)
}

func exitForVerdict(level risk.Level, acceptWarning bool) exitCode {
	switch {
	case level == risk.Safe, level == risk.Warning && acceptWarning:
		return exitOK
	case level == risk.Warning:
		return exitWarning
	}
	return exitBlocked
}

func exitForError(err error) exitCode {
	if code := fault.From(err).Code; code == fault.WeakerSandbox || code == fault.NotConfirmed {
		return exitWarning
	}
	return exitError
}

// fail reports the error that ended a command.
func (p *program) fail(err error, asJSON bool) {
	p.term.error(err)
	if asJSON || p.json {
		_, _ = os.Stdout.Write(report.JSON(report.NewFailure(err, ""), true)) // it is on standard error already
	}
	p.exit = max(p.exit, exitForError(err))
}
