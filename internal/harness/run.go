package harness

import (
	"context"
	"slices"
	"time"

	"github.com/skilltest/skilltest/internal/fakenet"
	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/plan"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/sandbox"
)

// limits are the times that a step, and all steps of an attempt, may take.
type limits struct{ step, run time.Duration }

var (
	defaultLimits  = limits{step: 20 * time.Second, run: 5 * time.Minute}
	emulatedLimits = limits{step: 2 * time.Minute, run: 20 * time.Minute}
)

// A Runner assesses skills and runs them. It is safe for concurrent use.
type Runner struct {
	Scanner

	Drivers []sandbox.Driver
	Sandbox string // the one that the user named, if any
	Spec    sandbox.Spec
	Probe   string
	Allow   *fakenet.Allowlist // the hosts that may really be reached; nil for none
	Install bool               // those include the package registries

	Timeout, StepTimeout time.Duration // zero selects the default

	Project   *world.Project // nil selects the sample project
	Exec      string         // run only this command
	AllBlocks bool
	Keep      bool

	User User

	archive archive
}

// A User is told how a run goes, and is asked what only they can decide.
type User interface {
	// Progress says what is being done now.
	Progress(text string)
	// Warn says what the user should know however the run ends.
	Warn(text string)
	// AcceptWeaker gives the warning that a sandbox is too weak, whatever else
	// is silenced, and reports whether to go on.
	AcceptWeaker(ctx context.Context, warning string, reasons []string) bool
}

// Run takes one subject through the whole pipeline.
func (r *Runner) Run(ctx context.Context, subject source.Subject) (*report.Report, error) {
	read, err := r.read(ctx, "run", subject)
	if err != nil {
		return nil, err
	}
	job := &job{Runner: r, reading: read, plan: r.planFor(read), mask: maskFor(read.snapshot)}
	job.report.Run = newRun(read.assessment, job.plan)
	if !slices.ContainsFunc(job.plan.Steps, func(s plan.Step) bool { return s.Skip == "" }) {
		job.record = r.archive.begin(job.report.Skill, r.User)
		job.finish()
		return job.report, nil
	}

	driver, weaker, err := r.choose(ctx, job.report.Skill, read.assessment.Isolation)
	if err != nil {
		return nil, err
	}
	job.report.Run.Overridden = weaker

	job.record = r.archive.begin(job.report.Skill, r.User)
	attempt, seen, err := job.attempt(ctx, driver)
	if err != nil {
		job.record.discard()
		return nil, err
	}
	job.judge(attempt, seen)
	job.escalate(ctx)
	job.tryElsewhere(ctx)
	job.finish()

	if ctx.Err() != nil {
		return nil, fault.New(fault.Interrupted, "interrupted", job.record.whereabouts())
	}
	return job.report, nil
}

// A job is the run of one subject.
type job struct {
	*Runner
	reading
	plan       plan.Plan
	record     *record
	mask       *mask
	conditions conditions       // of the next attempt
	seen       risk.Observation // in all attempts
}

func (j *job) finish() {
	j.conclude(j.report)
	j.mask.report(j.report)
	j.record.finish(j.report)
}

func (r *Runner) planFor(read reading) plan.Plan {
	o := plan.Options{Exec: r.Exec, AllBlocks: r.AllBlocks, Install: r.Install}
	for _, e := range read.assessment.Examples {
		o.Examples = append(o.Examples, plan.Example(e))
	}
	return plan.For(read.snapshot, o)
}
