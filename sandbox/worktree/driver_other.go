//go:build !linux

package worktree

import (
	"context"
	"runtime"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/sandbox"
)

type driver struct{}

func newDriver() *driver { return &driver{} }

func (*driver) Check(context.Context) (sandbox.Features, error) { return 0, needsLinux() }

func (*driver) Start(context.Context, sandbox.Spec) (sandbox.Instance, error) {
	return nil, needsLinux()
}

func needsLinux() error {
	return fault.New(fault.NoSandbox, "the worktree sandbox needs Linux, and this is "+runtime.GOOS,
		"use `skilltest scan`, which runs nothing, or run the skill on a Linux machine")
}
