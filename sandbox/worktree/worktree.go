package worktree

import (
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/sandbox"
)

// New returns the worktree driver.
func New() sandbox.Driver { return newDriver() }

// Name implements [sandbox.Driver].
func (*driver) Name() string { return catalog.Worktree }
