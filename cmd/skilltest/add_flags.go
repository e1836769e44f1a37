package main

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/agent/skilldirs"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/install"
	"github.com/skilltest/skilltest/internal/install/inventory"
	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/policy"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

const aboutInstalling = "Installing"

// scopeFlags say whose skills folders are meant.
type scopeFlags struct {
	agents cli.StringSlice
	global bool
}

func (f *scopeFlags) flags(otherwise string) []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "agent", Aliases: []string{"a"}, Category: aboutInstalling, Destination: &f.agents,
			Usage: "for agent `NAME`: " + strings.Join(agentNames(), ", ") + " (default: " + otherwise + ")",
		},
		&cli.BoolFlag{
			Name: "global", Aliases: []string{"g"}, Category: aboutInstalling, Destination: &f.global, DisableDefaultText: true,
			Usage: "only in your home folder, and not in this project",
		},
	}
}

func agentNames() (names []string) {
	for _, a := range skilldirs.All {
		names = append(names, a.Name)
	}
	return names
}

// scope takes the agents that were named, or else those that are detected, or all.
func (f *scopeFlags) scope(detect bool) (s install.Scope, err error) {
	s.Global = f.global
	if s.Project, err = os.Getwd(); err != nil {
		return s, err
	}
	if s.Home, err = os.UserHomeDir(); err != nil {
		return s, err
	}
	for _, name := range commaList(f.agents) {
		a, ok := skilldirs.Parse(name)
		if !ok {
			return s, oneOf("agent", name, agentNames()...)
		}
		s.Agents = append(s.Agents, a)
	}
	switch {
	case s.Agents != nil:
	case !detect:
		s.Agents = skilldirs.All
	case s.Global:
		s.Agents = skilldirs.Detect(s.Home)
	default:
		s.Agents = skilldirs.Detect(s.Project, s.Home)
	}
	return s, nil
}

// gateFlags are the flags of add and update.
type gateFlags struct {
	runFlags
	where          scopeFlags
	gate           policy.Flags
	run, overwrite bool
}

func (f *gateFlags) flags(agentsOtherwise string) []cli.Flag {
	f.advisories = true
	return slices.Concat(f.runFlags.flags(), f.where.flags(agentsOtherwise), []cli.Flag{
		toggle(&f.gate.Force, aboutInstalling, "force", "accept UNSAFE"),
		toggle(&f.gate.AllowUnverifiable, aboutInstalling, "allow-unverifiable", "accept a skill that could not be checked in full"),
		toggle(&f.gate.DryRun, aboutInstalling, "dry-run", "decide, and install nothing"),
		toggle(&f.overwrite, aboutInstalling, "overwrite", "replace your edits, or another skill of the same name"),
		toggle(&f.run, aboutRunning, "run", "run the skill in a sandbox first"),
	})
}

// settle applies the configuration to flags that have been checked.
func (f *gateFlags) settle(c *cli.Context) error {
	f.run = f.run || c.Args().Get(1) == "in"
	given := c.LocalFlagNames()
	for _, flag := range c.Command.Flags {
		about, ok := flag.(cli.CategorizableFlag)
		if name := flag.Names()[0]; ok && about.GetCategory() == aboutRunning && slices.Contains(given, name) && name != "run" && !f.run {
			return misuse(c, "--"+name+" needs --run")
		}
	}
	defaults, policy := f.config.Defaults, f.config.Policy
	orDefault(c, "dry-run", &f.gate.DryRun, defaults.DryRun)
	orDefault(c, "force", &f.gate.Force, defaults.Force)
	orDefault(c, "allow-unverifiable", &f.gate.AllowUnverifiable, defaults.AllowUnverifiable)
	f.gate.Yes, f.gate.CI = f.yes, f.ci
	switch {
	case f.gate.Force && !policy.AllowForce:
		return fault.New(fault.Policy, "policy.allowForce forbids --force", "leave it out, or change the configuration")
	case f.gate.AllowUnverifiable && !policy.AllowUnverifiableOverride:
		return fault.New(fault.Policy, "policy.allowUnverifiableOverride forbids --allow-unverifiable", "leave it out, or change the configuration")
	}
	return nil
}

// options are those that add and update share.
func (f *gateFlags) options(p *program, user *gateUser) (install.Options, error) {
	o := install.Options{Flags: f.gate, Overwrite: f.overwrite, User: user, Peers: installedPeers()}
	o.Open = func(ctx context.Context, arg, pick string) (*source.Source, error) {
		picking := f.judgeFlags
		picking.source.Skill = pick
		return p.open(ctx, &picking, arg)
	}
	if f.run {
		runner, err := f.newRunner(p.term)
		if err == nil {
			o.Judge = runner.Run
		}
		return o, err
	}
	scanner, err := f.scanner()
	o.Judge, o.HasSteps = scanner.Scan, (&pipeline.Runner{Scanner: scanner}).HasSteps
	o.Run = func(ctx context.Context, s source.Subject) (*report.Report, error) {
		runner, err := f.newRunner(p.term)
		if err != nil {
			return nil, err
		}
		return runner.Run(ctx, s)
	}
	return o, err
}

func installedPeers() *risk.Peers {
	installed, _ := inventory.Find(inventory.Options{}) // overlap is advice, and no reason to fail
	var peers []risk.Peer
	for _, s := range installed {
		if s.Kind == skill.KindSkill {
			peers = append(peers, risk.Peer{Name: s.Name, Description: s.Description, Tools: s.Tools})
		}
	}
	return risk.NewPeers(peers)
}
