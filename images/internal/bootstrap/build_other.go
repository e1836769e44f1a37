//go:build !linux

package bootstrap

import (
	"context"
	"io"

	"github.com/skilltest/skilltest/images/internal/recipe"
	"github.com/skilltest/skilltest/internal/environment/debian"
	"github.com/skilltest/skilltest/internal/fault"
)

// Check returns an error, as mmdebstrap runs only on Linux.
func Check(context.Context) error {
	return fault.New(fault.NoSandbox, "mmdebstrap needs Linux", "build on Linux and copy the cache folder")
}

// Build fails as Check does.
func Build(ctx context.Context, _ recipe.Recipe, _ debian.Apt, _, _ io.Writer) error {
	return Check(ctx)
}
