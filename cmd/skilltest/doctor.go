package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/pipeline/doctor"
	"github.com/skilltest/skilltest/internal/policy"
)

func (p *program) doctorCommand() *cli.Command {
	var asJSON bool
	return &cli.Command{
		Name:   "doctor",
		Usage:  "try each sandbox and probe, and say how to fix those that fail",
		Flags:  []cli.Flag{toggle(&asJSON, "", "json", "write JSON")},
		Before: noArgs,
		Action: func(c *cli.Context) error {
			checks, err := doctor.Examine(c.Context, p.term.Progress, p.term.Warn)
			if err != nil {
				return err
			}
			if !doctor.Usable(checks) {
				p.addOutcome(policy.Undecided)
			}
			p.term.clearProgress()
			if asJSON {
				return printJSON(checks)
			}
			return printChecks(checks)
		},
	}
}

// printChecks folds no line, so that a fix can be copied.
func printChecks(checks []doctor.Check) error {
	var b strings.Builder
	for _, c := range checks {
		fmt.Fprintf(&b, "%-10s%-9s%s\n", c.Name, c.Status, printable.Line(c.Detail))
		for _, line := range c.Advice {
			fmt.Fprintf(&b, "%19s%s\n", "", printable.Line(line))
		}
	}
	_, err := fmt.Print(b.String())
	return err
}
