package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/internal/source/gitrepo"
)

const aboutVerifying = "Verifying"

type verifyFlags struct {
	runFlags
	verifier pipeline.Verifier
	release  bool
	since    string
}

func (p *program) verifyCommand() *cli.Command {
	var f verifyFlags
	v := &f.verifier
	return &cli.Command{
		Name:      "verify",
		Usage:     "check your own skill before you release it",
		UsageText: "skilltest verify [<skill> [in " + strings.Join(pipeline.Sandboxes, "|") + "]] [flags]",
		Flags: append(append(f.flags(), f.agent.flags()...),
			toggle(&v.Init, aboutVerifying, "init", "draft skilltest.plan.yaml from what the skill's steps do"),
			toggle(&v.Update, aboutVerifying, "update", "write what the skill does to skilltest.lock.json"),
			toggle(&v.Static, aboutVerifying, "static", "run nothing, and so need no sandbox"),
			toggle(&f.release, aboutVerifying, "release", "run in the VM"),
			text(&f.since, aboutSkills, "changed-since", "take every skill that has changed since the branch left `REF`"),
		),
		Action: func(c *cli.Context) (err error) {
			if err := f.check(c); err != nil {
				return err
			}
			if v.Runner = &f.runner; v.Static {
				v.Scanner, err = f.scanner()
			} else if _, err = f.newRunner(p.term); err == nil {
				err = f.findAgent(c.Context, p.term)
			}
			arg := cmp.Or(c.Args().First(), ".")
			if err == nil && f.since != "" {
				f.keep, err = p.changedSince(c.Context, arg, f.since)
			}
			if err != nil {
				return err
			}
			return p.judgeAll(c.Context, &f.judgeFlags, arg, v.Verify)
		},
	}
}

// check refuses flags that contradict each other, and applies those that imply others.
func (f *verifyFlags) check(c *cli.Context) (err error) {
	given := func(name string) bool { return c.IsSet(name) && c.String(name) != "false" }
	for _, pair := range [][2]string{
		{"static", "update"}, {"static", "release"}, {"static", "exec"}, {"exec", "init"}, {"exec", "update"},
		{"exec", "release"}, {"init", "update"}, {"release", "image"}, {"changed-since", "skill"},
		{"with", "static"}, {"with", "init"}, {"with", "update"},
	} {
		if given(pair[0]) && given(pair[1]) {
			return misuse(c, "--"+pair[0]+" and --"+pair[1]+" contradict each other")
		}
	}
	if c.IsSet("changed-since") && f.since == "" {
		return misuse(c, "--changed-since needs a branch, a tag or a commit")
	}
	f.source.All = f.source.All || f.since != ""
	f.verifier.Several = f.source.All
	if c.NArg() == 0 {
		err = f.checkFlags(c)
	} else {
		err = f.runFlags.check(c)
	}

	_, missing := os.Stat(cmp.Or(c.Args().First(), "."))
	switch named := f.runner.Sandbox; {
	case err != nil:
		return err
	case f.verifier.Static && named != "":
		return misuse(c, "--static runs nothing, in "+named+" or anywhere")
	case f.release && named != "" && named != "vm":
		return misuse(c, "--release runs in the vm, and not in "+named)
	case missing != nil && slices.ContainsFunc([]string{"init", "update", "changed-since"}, given):
		return misuse(c, "--init, --update and --changed-since need a folder on this machine, and there is none at "+withoutLogin(c.Args().First()))
	case f.release:
		f.runner.Sandbox = "vm"
	}
	return nil
}

// changedSince returns a filter that leaves the subjects which have changed.
func (p *program) changedSince(ctx context.Context, arg, ref string) (func([]source.Subject) []source.Subject, error) {
	if info, err := os.Stat(arg); err == nil && !info.IsDir() {
		arg = filepath.Dir(arg)
	}
	changes, err := gitrepo.ChangesSince(ctx, arg, ref)
	return func(all []source.Subject) []source.Subject {
		touched := slices.DeleteFunc(slices.Clone(all), func(s source.Subject) bool { return s.From.Source == "" && !changes.Affects(s.Dir) })
		if len(touched) == 0 {
			p.term.say("no skill has changed since "+ref, nil)
		}
		return touched
	}, err
}
