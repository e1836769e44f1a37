package main

import (
	"encoding/json"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/install/openclaw"
)

func (p *program) openclawCommand() *cli.Command {
	var o openclaw.Options
	return &cli.Command{
		Name:      "openclaw",
		Usage:     "answer OpenClaw's install policy, which asks on standard input",
		UsageText: "skilltest openclaw [flags] < request.json",
		Flags: []cli.Flag{
			text(&o.ConfigFile, aboutJudging, "config", "take settings, policy and suppressions from `FILE`"),
			toggle(&o.Strict, aboutJudging, "strict", "warn and block at lower scores"),
			toggle(&o.AcceptWarning, aboutJudging, "yes", "accept a WARNING"),
			quantity(&o.Timeout, parseDuration, aboutJudging, "timeout", "block if there is no verdict after `TIME` (default: 8s)"),
		},
		Action: func(c *cli.Context) error {
			if err := noArgs(c); err != nil {
				return err
			}
			// A block exits with 0 too: OpenClaw reads no reason from a program that failed.
			return json.NewEncoder(os.Stdout).Encode(openclaw.Answer(c.Context, os.Stdin, o))
		},
	}
}
