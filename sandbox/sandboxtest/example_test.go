package sandboxtest_test

import (
	"context"
	"testing"

	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/sandboxtest"
	"github.com/skilltest/skilltest/sandbox/worktree"
)

// frugal is the worktree driver with a lower default cap on memory.
type frugal struct{ sandbox.Driver }

func (f frugal) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Instance, error) {
	if spec.Limits.Memory == 0 {
		spec.Limits.Memory = 384 << 20
	}
	return f.Driver.Start(ctx, spec)
}

func ExampleRun() {
	// In a test file, this is func TestConformance(t *testing.T).
	_ = func(t *testing.T) { //nolint:thelper // it is a test
		sandboxtest.Run(t, frugal{worktree.New()}, "ptrace")
	}
}
