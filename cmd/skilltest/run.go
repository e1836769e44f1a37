package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/internal/world/fakenet"
)

// runFlags are the flags of every command that runs a skill.
type runFlags struct {
	judgeFlags
	driverFlags
	agent           agentFlags
	runner          pipeline.Runner
	project, blocks string
	allowHosts      cli.StringSlice
	allowWeaker     bool
}

func (f *runFlags) flags() []cli.Flag {
	r := &f.runner
	r.Probe = "auto"
	return slices.Concat(f.judgeFlags.flags(), []cli.Flag{
		toggle(&f.allowWeaker, aboutRunning, "allow-weaker", "accept a sandbox below the recommended one"),
		text(&r.Probe, aboutRunning, "probe", "watch with `PROBE`: auto, ebpf or ptrace"),
		&cli.StringSliceFlag{
			Name: "allow-host", Category: aboutRunning, Destination: &f.allowHosts,
			Usage: "really reach `HOST`: a name, *.name, an address, or registries",
		},
		text(&r.Exec, aboutRunning, "exec", "run just `COMMAND`, with $SKILL_DIR set"),
		text(&f.project, aboutRunning, "project", "work on a copy of the tracked files of `DIR`"),
		text(&f.blocks, aboutRunning, "blocks", "with `all`, run samples in other languages and pages too"),
		text(&f.image, aboutRunning, "image", "run in Docker, in your own image `NAME`"),
		toggle(&f.cold, aboutRunning, "cold", "boot the VM afresh, and do not restore a saved one"),
		toggle(&r.Keep, aboutRunning, "keep", "save the sandbox's files beside the report"),
		quantity(&r.Timeout, parseDuration, aboutRunning, "timeout", "give all steps together `TIME` (default: 5m; an agent, 15m)"),
		quantity(&r.StepTimeout, parseDuration, aboutRunning, "step-timeout", "give each step `TIME` (default: 20s; an agent, 5m)"),
		quantity(&r.Spec.Limits.Memory, parseSize, aboutRunning, "memory", "cap the sandbox's memory at `SIZE` (default: 512m; a VM or an agent, 2g)"),
	})
}

func (p *program) runCommand() *cli.Command {
	var f runFlags
	return &cli.Command{
		Name:      "run",
		Usage:     "assess a skill, run it in a sandbox, and compare",
		UsageText: "skilltest run <skill> [in " + strings.Join(pipeline.Sandboxes, "|") + "] [flags]",
		Flags:     append(f.flags(), f.agent.flags()...),
		Action: func(c *cli.Context) error {
			if err := f.check(c); err != nil {
				return err
			}
			runner, err := f.newRunner(p.term)
			if err == nil {
				err = f.findAgent(c.Context, p.term)
			}
			if err != nil {
				return err
			}
			return p.judgeAll(c.Context, &f.judgeFlags, c.Args().First(), runner.Run)
		},
	}
}

// check refuses bad arguments and flags, and takes the sandbox from "in NAME".
func (f *runFlags) check(c *cli.Context) error {
	most := 1
	if c.Args().Get(1) == "in" {
		most, f.runner.Sandbox = 3, c.Args().Get(2)
		if f.runner.Sandbox == "" {
			return misuse(c, `"in" needs a sandbox: `+strings.Join(pipeline.Sandboxes, ", "))
		}
		if err := oneOf("sandbox", f.runner.Sandbox, pipeline.Sandboxes...); err != nil {
			return err
		}
	}
	if err := checkArgs(c, most); err != nil {
		return err
	}
	return f.checkFlags(c)
}

func (f *runFlags) checkFlags(c *cli.Context) error {
	if c.IsSet("exec") && strings.TrimSpace(f.runner.Exec) == "" {
		return misuse(c, "--exec needs a command")
	}
	if err := f.agent.check(c); err != nil {
		return err
	}
	if f.image != "" { // it means nothing elsewhere
		if f.runner.Sandbox = cmp.Or(f.runner.Sandbox, "docker"); f.runner.Sandbox != "docker" {
			return misuse(c, "--image is for docker, and not for "+f.runner.Sandbox)
		}
	}
	if c.IsSet("blocks") {
		if err := oneOf("value of --blocks", f.blocks, "all"); err != nil {
			return err
		}
	}
	if err := oneOf("probe", f.runner.Probe, "auto", "ebpf", "ptrace"); err != nil {
		return err
	}
	return f.judgeFlags.check(c)
}

func (f *runFlags) newRunner(term *terminal) (_ *pipeline.Runner, err error) {
	r := &f.runner
	if r.Scanner, err = f.scanner(); err != nil {
		return nil, err
	}
	if hosts := commaList(f.allowHosts); len(hosts) > 0 {
		if r.Allow, err = fakenet.ParseAllowlist(hosts); err != nil {
			return nil, err
		}
		r.Install = slices.Contains(hosts, "registries")
	}
	r.AllBlocks = f.blocks == "all"
	r.Drivers = f.drivers(term)
	r.User = runUser{term, f}
	if r.Spec.Guest, err = guestBinary(); err != nil {
		return nil, err
	}
	if f.project != "" {
		r.Project, err = world.ReadProject(f.project)
	}
	return r, err
}

// A runUser answers a run's questions from the flags, or else by asking.
type runUser struct {
	*terminal
	flags *runFlags
}

func (u runUser) AcceptWeaker(ctx context.Context, warning string, reasons []string) bool {
	u.asking.Lock() // so that an answer is to the warning above it
	defer u.asking.Unlock()
	u.say("warning: "+warning, reasons)
	return u.flags.allowWeaker || !u.flags.ci && u.confirm(ctx, "Run it there all the same?")
}
