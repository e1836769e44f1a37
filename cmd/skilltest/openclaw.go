package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/policy/config"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

const (
	openclawProtocol = 1
	openclawPatience = 8 * time.Second // OpenClaw's own is 10 s
	openclawMaxInput = 1 << 20
)

// An openclawRequest is what OpenClaw asks about a source that it has staged.
type openclawRequest struct {
	ProtocolVersion int
	TargetType      string
	SourcePath      string
	Origin          struct{ Type string }
}

type openclawAnswer struct {
	ProtocolVersion int               `json:"protocolVersion"`
	Decision        string            `json:"decision"` // allow, warn or block
	Reason          string            `json:"reason"`
	Findings        []openclawFinding `json:"findings,omitempty"`
}

type openclawFinding struct {
	Rule     string `json:"ruleId"`
	Severity string `json:"severity"` // info, warn or critical
	Message  string `json:"message"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

type openclawFlags struct {
	config      string
	strict, yes bool
	timeout     time.Duration
}

func (p *program) openclawCommand() *cli.Command {
	var f openclawFlags
	return &cli.Command{
		Name:      "openclaw",
		Usage:     "answer OpenClaw's install policy, which asks on standard input",
		UsageText: "skilltest openclaw [flags] < request.json",
		Flags: []cli.Flag{
			text(&f.config, aboutJudging, "config", "take settings, policy and suppressions from `FILE`"),
			toggle(&f.strict, aboutJudging, "strict", "warn and block at lower scores"),
			toggle(&f.yes, aboutJudging, "yes", "accept a WARNING"),
			quantity(&f.timeout, parseDuration, aboutJudging, "timeout", "block if there is no verdict after `TIME` (default: 8s)"),
		},
		Action: func(c *cli.Context) error {
			if err := noArgs(c); err != nil {
				return err
			}
			// A block exits with 0 too: OpenClaw reads no reason from a program that failed.
			return json.NewEncoder(os.Stdout).Encode(f.answer(c.Context, os.Stdin))
		},
	}
}

// answer always answers in time, and blocks whatever it could not judge.
func (f openclawFlags) answer(ctx context.Context, in io.Reader) openclawAnswer {
	patience := cmp.Or(f.timeout, openclawPatience)
	ctx, stop := context.WithTimeoutCause(ctx, patience, fmt.Errorf("there was no verdict within %v", patience))
	defer stop()
	unjudged := func(err error) openclawAnswer { return decided("block", "could not judge it: "+err.Error()) }
	done := make(chan openclawAnswer, 1)
	go func() { // neither reading nor assessing can be cancelled; the process ends them
		answer, err := f.decide(ctx, in)
		if err != nil {
			answer = unjudged(err)
		}
		done <- answer
	}()
	select {
	case answer := <-done:
		return answer
	case <-ctx.Done():
		return unjudged(context.Cause(ctx))
	}
}

func decided(decision, reason string) openclawAnswer {
	return openclawAnswer{ProtocolVersion: openclawProtocol, Decision: decision, Reason: "skilltest: " + printable.Line(reason)}
}

func (f openclawFlags) decide(ctx context.Context, in io.Reader) (none openclawAnswer, _ error) {
	var q openclawRequest
	switch err := json.NewDecoder(io.LimitReader(in, openclawMaxInput)).Decode(&q); {
	case err != nil:
		return none, fmt.Errorf("the request cannot be read: %w", err)
	case q.ProtocolVersion != openclawProtocol:
		return none, fmt.Errorf("the protocol is version %d, and only %d is known", q.ProtocolVersion, openclawProtocol)
	case q.TargetType != "skill":
		return none, fmt.Errorf(`only skills can be assessed, and this is a %q; to let the rest pass unchecked, set targets to ["skill"]`, q.TargetType)
	case !filepath.IsAbs(q.SourcePath):
		return none, errors.New("sourcePath is no absolute path")
	}
	settings, err := f.settings()
	if err != nil {
		return none, err
	}
	if entries, err := os.ReadDir(q.SourcePath); err == nil && len(entries) == 0 && q.Origin.Type == "doctor" {
		return decided("allow", "ready"), nil
	}
	found, err := skill.Discover(q.SourcePath)
	if err != nil {
		return none, err
	}
	// The whole folder is installed, so the whole folder must be the skill that is read.
	if len(found) == 0 || found[0].Rel != "." || found[0].Kind != skill.KindSkill {
		return none, errors.New("there is no SKILL.md at the top of " + q.SourcePath)
	}
	scanner := pipeline.Scanner{Strict: f.strict || settings.Defaults.Strict, Depth: report.Full, Trust: skill.Untrusted, Config: settings}
	accept := f.yes || settings.Defaults.Yes
	var reports []*report.Report
	for _, loc := range found {
		r, err := scanner.Scan(ctx, source.At(loc, skill.Remote, settings.Resolver.Limits))
		if err != nil {
			return none, err
		}
		reports = append(reports, r)
	}
	worst := slices.MaxFunc(reports, func(a, b *report.Report) int { return int(exitForReport(a, false) - exitForReport(b, false)) })
	return answerFor(worst, accept), nil
}

// settings never come from the working directory, which is OpenClaw's choice.
func (f openclawFlags) settings() (config.Config, error) {
	if _, err := os.UserHomeDir(); err != nil { // OpenClaw passes no variable unless it is told to
		if me, err := user.Current(); err == nil {
			_ = os.Setenv("HOME", me.HomeDir) // fails only for a malformed name
		}
	}
	return config.Load(config.Options{File: f.config, Now: time.Now()})
}

func answerFor(r *report.Report, acceptWarning bool) openclawAnswer {
	reason := fmt.Sprintf("%.64s is %s (read, not run)", r.Skill, r.Decision.Level)
	switch {
	case r.Blocked != "":
		reason += ", and blocked by policy: " + r.Blocked
	case r.Decision.Level == risk.Unverifiable && len(r.Unverifiable) > 0:
		reason += ": " + r.Unverifiable[0]
	case r.Decision.Level != risk.Safe && len(r.Decision.Findings) > 0:
		reason += ": " + r.Decision.Findings[0].Message
	}
	decisions := map[exitCode]string{exitOK: "allow", exitWarning: "warn", exitBlocked: "block"}
	answer := decided(decisions[exitForReport(r, acceptWarning)], reason)

	// OpenClaw refuses a warning that is too long to show.
	severities := map[risk.Severity]string{risk.SeverityCritical: "critical", risk.SeverityHigh: "warn", risk.SeverityMedium: "warn"}
	for _, f := range r.Decision.Findings[:min(len(r.Decision.Findings), 5)] {
		answer.Findings = append(answer.Findings, openclawFinding{
			Rule: f.Rule, Severity: cmp.Or(severities[f.Severity], "info"), Line: f.Line,
			Message: fmt.Sprintf("%.300s", printable.Line(f.Message)), File: fmt.Sprintf("%.200s", printable.Line(f.File)),
		})
	}
	return answer
}
