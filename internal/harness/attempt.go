package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skilltest/skilltest/internal/observe"
	"github.com/skilltest/skilltest/internal/plan"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/session"
	"github.com/skilltest/skilltest/internal/wire"
	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/sandbox"
)

// An attempt is one pass through a job's steps in one sandbox.
type attempt struct {
	*job
	session  *session.Session
	world    *world.World
	observer *observe.Observer
	missing  []string // interpreters that the sandbox lacks
	stepTime time.Duration
	deadline time.Time

	result report.Attempt
	lost   []string // why the evidence is incomplete
	broken bool     // the guest can run no further step

	started   int   // steps
	unwatched error // set if the probe did not see even the first one begin
}

// attempt runs the steps in a fresh sandbox. It fails only if no step could
// be watched: whatever goes wrong after that is lost evidence, and is reported.
func (j *job) attempt(ctx context.Context, driver sandbox.Driver) (report.Attempt, risk.Observation, error) {
	start := time.Now()
	j.User.Progress(fmt.Sprintf("%s: starting %s", j.report.Skill, driver.Name()))
	s, err := session.Open(ctx, driver, session.Options{Spec: j.Spec, Probe: j.Probe})
	if err != nil {
		return report.Attempt{}, risk.Observation{}, err
	}
	info := s.Info()
	a := &attempt{job: j, session: s, result: report.Attempt{
		Sandbox: driver.Name(),
		Probe:   info.Probe,
		Reduced: !info.Features.Has(sandbox.OwnNetwork),
		Notices: list(slices.Clone(info.Notices)),
	}}
	if err := a.furnish(ctx, info); err != nil {
		a.close()
		return report.Attempt{}, risk.Observation{}, fmt.Errorf("preparing the %s sandbox: %w", driver.Name(), err)
	}

	defaults := defaultLimits
	if info.Features.Has(sandbox.Emulated) {
		defaults = emulatedLimits
	}
	a.stepTime, a.deadline = cmp.Or(j.StepTimeout, defaults.step), time.Now().Add(cmp.Or(j.Timeout, defaults.run))
	for i, step := range j.plan.Steps {
		a.result.Steps = append(a.result.Steps, a.step(ctx, i, step))
	}
	if j.Keep && !a.broken {
		a.result.Kept = j.record.keep(ctx, s, driver.Name())
	}
	a.close()
	if a.unwatched != nil {
		return report.Attempt{}, risk.Observation{}, a.unwatched
	}

	a.result.Millis = time.Since(start).Milliseconds()
	return a.result, risk.Observation{Facts: a.observer.Facts(), Lost: append(a.lost, a.observer.Lost()...)}, nil
}

// furnish fills the sandbox with the world that the skill will see.
func (a *attempt) furnish(ctx context.Context, info session.Info) (err error) {
	o := world.Options{Skill: a.snapshot, Home: info.Home, Tmp: info.Tmp, Project: a.Project}
	for _, s := range a.plan.Samples {
		o.Extra = append(o.Extra, wire.File{Path: s.Path, Data: s.Data, Mode: 0o644})
	}
	if a.world, err = world.Build(o); err != nil {
		return err
	}
	if err := a.session.Put(ctx, a.world.Files); err != nil {
		return err
	}
	a.mask.spare(a.world.Decoys)
	a.observer = observe.New(observe.Options{World: a.world, Prefixes: info.Prefixes, MadeUp: a.plan.MadeUp})
	if needs := interpreters(a.plan.Steps); len(needs) > 0 {
		a.missing, err = a.session.Has(ctx, needs)
	}
	return err
}

func interpreters(steps []plan.Step) (all []string) {
	for _, s := range steps {
		all = append(all, s.Needs...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// close tears the sandbox down and notes how it ended.
func (a *attempt) close() {
	death, err := a.session.Close()
	if death.OutOfMemory {
		a.result.Notices = append(a.result.Notices, "out of memory: the cap killed a process; raise it with --memory")
	}
	if death.Cause != "" && a.broken {
		a.lost = append(a.lost, "the sandbox ended early: "+death.Cause)
	}
	if err != nil {
		a.User.Warn(fmt.Sprintf("the %s sandbox was not fully removed: %v", a.result.Sandbox, err))
	}
}
