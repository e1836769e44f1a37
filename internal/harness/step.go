package harness

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/observe"
	"github.com/skilltest/skilltest/internal/plan"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/session"
	"github.com/skilltest/skilltest/probes"
)

func notStarted(s plan.Step, status report.Status, reason string) report.Step {
	return report.Step{
		Kind: string(s.Kind), Command: s.Command, File: s.File, Line: s.Line, Script: s.Runs,
		Status: status, Reason: reason,
	}
}

// step runs the plan's ith step, if it can be run.
func (a *attempt) step(ctx context.Context, i int, s plan.Step) report.Step {
	left := time.Until(a.deadline)
	lacks := slices.IndexFunc(s.Needs, func(p string) bool { return slices.Contains(a.missing, p) })
	switch {
	case s.Skip != "":
		return notStarted(s, report.Skipped, s.Skip)
	case lacks >= 0:
		return notStarted(s, report.Unsupported, s.Needs[lacks]+" is not in the sandbox")
	case a.broken:
		return notStarted(s, report.Failed, "not started: the sandbox had ended")
	case left <= 0:
		return notStarted(s, report.Timeout, "not started: the run was out of time; raise --timeout")
	}

	a.User.Progress(fmt.Sprintf("%s: step %d of %d", a.report.Skill, i+1, len(a.plan.Steps)))
	result, summary, err := a.observe(ctx, i, s, min(a.stepTime, left))

	step := notStarted(s, report.Failed, "the sandbox ended during the step")
	if err == nil {
		step.ExitCode = &result.ExitCode
		step.Status, step.Reason = status(result, summary, left < a.stepTime)
	}
	step.Millis, step.Stdout, step.Stderr = result.Duration.Milliseconds(), result.Stdout, result.Stderr
	step.OutputCut, step.ChangesCut = result.Truncated, result.ChangesCut || result.SystemCut
	for _, c := range result.Changes {
		step.Changes = append(step.Changes, report.Change{Path: a.world.Target(c.Path), Kind: string(c.Kind), Size: c.Size})
	}
	for _, c := range result.System {
		step.System = append(step.System, report.SystemChange{Kind: string(c.Kind), Name: c.Name, Change: string(c.Change)})
	}
	for _, p := range result.Left {
		step.Left = append(step.Left, p.Command)
	}
	return step
}

// observe runs a step under the probe, and accounts for any evidence lost.
func (a *attempt) observe(ctx context.Context, i int, s plan.Step, timeout time.Duration) (session.Result, observe.StepSummary, error) {
	dir := a.world.Project
	if s.InSkill {
		dir = a.world.SkillDir
	}
	a.observer.Begin(i, cmp.Or(s.Runs, s.File))
	result, err := a.session.Run(ctx, session.Step{
		Argv:    []string{"bash", "-c", s.Script},
		Env:     slices.Concat(a.world.Env, s.Env, []string{"PATH=" + a.session.Info().Path}),
		Dir:     dir,
		Stdin:   s.Stdin,
		Timeout: timeout,
	}, func(e probes.Event) {
		a.observer.Event(e)
		a.record.event(a.result.Sandbox, i, a.mask.event(e))
	})

	hosts := map[netip.Addr]string{}
	var names []string
	for _, l := range result.Lookups {
		names = append(names, l.Name)
		for _, addr := range l.Addrs {
			hosts[addr] = l.Name
		}
	}
	summary := a.observer.End(hosts, names)

	lose := func(why string) { a.lost = append(a.lost, fmt.Sprintf("step %d: %s", i+1, why)) }
	if result.LostEvents > 0 {
		a.result.LostEvents += result.LostEvents
		lose(fmt.Sprintf("the probe lost %d events", result.LostEvents))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		lose("the run was interrupted")
	case err != nil:
		lose(err.Error())
	case result.Blind != "":
		lose(result.Blind)
	}
	a.broken = err != nil
	if a.started++; a.started == 1 && !result.Seen && ctx.Err() == nil {
		a.broken = true
		a.unwatched = fault.New(fault.NoProbe,
			fmt.Sprintf("the %s probe does not work in the %s sandbox (%s)", a.result.Probe, a.result.Sandbox, a.lost[len(a.lost)-1]),
			"try another --probe or another sandbox")
	}
	return result, summary, err
}

// status says how a step that ran came to its end.
func status(r session.Result, s observe.StepSummary, runOutOfTime bool) (report.Status, string) {
	switch {
	case r.TimedOut && runOutOfTime:
		return report.Timeout, "the run was out of time; raise --timeout"
	case r.TimedOut:
		return report.Timeout, "stopped at its time limit; raise --step-timeout"
	case r.Flooded:
		return report.Failed, "stopped for writing too much output"
	case r.OutOfMemory:
		return report.Failed, "out of memory; raise --memory"
	case r.Exceeded != "":
		return report.Failed, "stopped at the cap on " + string(r.Exceeded)
	case r.Signal != "":
		return report.Failed, "ended by " + r.Signal
	case s.Network:
		// Even with exit code 0: what it would do with an answer was not seen.
		return report.NeedsNetwork, "the sandbox has no way out"
	case r.ExitCode != 0:
		return report.Failed, fmt.Sprintf("exit code %d", r.ExitCode)
	case isUsage(r.Stdout + r.Stderr):
		return report.Failed, "it only printed its usage"
	}
	return report.Completed, ""
}

// isUsage spots a script that ended well without doing its work.
func isUsage(output string) bool {
	const word = "usage:"
	output = strings.TrimSpace(output)
	return len(output) >= len(word) && strings.EqualFold(output[:len(word)], word)
}
