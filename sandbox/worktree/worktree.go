// Package worktree is the sandbox that needs Linux and nothing else: no daemon,
// no image and no root.
//
// The guest runs in namespaces of its own, on an empty root that shows the
// host's programs read-only. Where the host refuses user namespaces, a reduced
// mode confines steps with Landlock and seccomp alone; its features lack
// [sandbox.OwnNetwork]. With neither, there is no sandbox.
package worktree

import "github.com/skilltest/skilltest/sandbox"

// New returns the worktree driver.
func New() sandbox.Driver { return newDriver() }

// Name implements [sandbox.Driver].
func (*driver) Name() string { return "worktree" }
