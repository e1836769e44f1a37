package harness

import (
	"context"
	"slices"

	"github.com/skilltest/skilltest/internal/plan"
	"github.com/skilltest/skilltest/internal/source"
)

// HasSteps reports whether [Runner.Run] would have anything to run.
func (r *Runner) HasSteps(ctx context.Context, subject source.Subject) bool {
	offline := r.Scanner
	offline.Advisories = nil
	read, err := offline.read(ctx, "run", subject)
	return err == nil && slices.ContainsFunc(r.planFor(read).Steps, func(s plan.Step) bool { return s.Skip == "" })
}
