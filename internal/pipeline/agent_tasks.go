package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/steps"
	"github.com/skilltest/skilltest/internal/verify/planfile"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// agentTasks picks the agent's tasks from the first of these that has any: the
// user's prompt, the plan's cases, the skill's evals, its description. It
// returns those that are no cases, and all the cases that are to be run.
func (r *Runner) agentTasks(s *skill.Snapshot, cases []planfile.Case) (tasks []steps.Step, _ []planfile.Case) {
	isTask := func(c planfile.Case) bool { return c.Prompt != "" }
	switch {
	case r.Agent == nil:
		return nil, cases
	case r.Agent.Prompt != "":
		return []steps.Step{steps.AgentStep(r.Agent.Prompt)}, slices.DeleteFunc(slices.Clone(cases), isTask)
	case slices.ContainsFunc(cases, isTask):
		return nil, cases
	}
	evals, more, err := planfile.Evals(s)
	if err != nil {
		r.Warn(fmt.Sprintf("%s: the task is made from the description, not from %v", s.Name(), err))
	}
	if more > 0 {
		r.Warn(fmt.Sprintf("%s: only the first %d of its %d evals are run; give another with --prompt", s.Name(), len(evals), len(evals)+more))
	}
	if len(evals) > 0 {
		return nil, slices.Concat(evals, cases)
	}
	return []steps.Step{steps.AgentStep(steps.TaskFor(s.FrontMatter().Description))}, cases
}

// takeSamples repeats an agent's run as often as was asked, since it may choose
// otherwise each time. Each sample has the caps to itself, and none follows a
// failure of the agent or a verdict that cannot get worse.
func (j *job) takeSamples(ctx context.Context) {
	run := j.report.Run
	for n := 2; j.Agent != nil && n <= j.Agent.Samples && ctx.Err() == nil; n++ {
		if run.Agent.Failure != nil || j.report.Decision.Level == risk.Critical {
			return
		}
		partial := run.Outcome == report.Partial
		if err := j.takeSample(ctx, fmt.Sprintf("sample %d of %d", n, j.Agent.Samples)); err != nil {
			run.Notices = append(slices.Clip(run.Notices), fmt.Sprintf("sample %d was not taken: %v", n, fault.From(err).Cause))
			partial, n = true, j.Agent.Samples
		}
		if partial && run.Outcome == report.Confirmed {
			run.Outcome = report.Partial
		}
	}
}

func (j *job) takeSample(ctx context.Context, why string) error {
	driver, _, err := j.checkDriver(ctx, j.report.Run.Sandbox)
	if err != nil {
		return err
	}
	j.stopAgent()
	if err := j.startAgent(); err != nil {
		return err
	}
	j.earlierOutcomes = append(j.earlierOutcomes, maps.Clone(j.outcomes))
	if err := j.rerun(ctx, driver, why); err != nil {
		return err
	}
	j.escalate(ctx)
	return nil
}
