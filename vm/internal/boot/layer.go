package boot

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/cache"
)

const (
	layerFile = "layer.squashfs"
	// mksquashfs comes in one package with sqfstar.
	mksquashfs   = "mksquashfs"
	layerOptions = squashOptions + " -all-root -no-xattrs"
)

var layers = store{"vm-layers", 24 * time.Hour}

// ensureLayer returns the layer's folder as a squashfs.
func ensureLayer(ctx context.Context, o Options) (cache.Entry, error) {
	waiting := func() { o.Progress("waiting for another build of the agent's disk") }
	return layers.ensure(ctx, key(o.Layer.ID, layerOptions), waiting, func(dir string) error {
		o.Progress("making a disk of the agent's program, once")
		source, err := filepath.Abs(o.Layer.Dir)
		if err != nil {
			return err
		}
		args := append([]string{source, filepath.Join(dir, layerFile)}, strings.Fields(layerOptions)...)
		if out, err := exec.CommandContext(ctx, mksquashfs, args...).CombinedOutput(); err != nil {
			return fault.Wrap(fault.NoSandbox, fmt.Errorf("cannot make the agent's disk: %s: %w: %s", mksquashfs, err, bytes.TrimSpace(out)),
				"check that 500 MB of disk are free, then run the command again")
		}
		return nil
	})
}
