package docker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/skilltest/skilltest/internal/host/dockerclient"
	"github.com/skilltest/skilltest/sandbox"
)

// withLayer returns base with a layer's files added. They lie beneath the guest,
// so that a new build of skilltest does not send them to the engine again.
func (d *driver) withLayer(ctx context.Context, h *host, base dockerclient.Image, layer sandbox.Layer) (dockerclient.Image, error) {
	name := dockerclient.Layer.Name(fmt.Sprintf("%.16x", sha256.Sum256([]byte(base.ID+" "+layer.ID))))
	image, err := d.ensure(ctx, h, name, func() error {
		d.options.Progress("adding the agent's program to the image, once")
		var files []dockerclient.File
		err := fs.WalkDir(os.DirFS(layer.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				files = append(files, dockerclient.File{Path: path.Join(sandbox.LayerDir, name), From: filepath.Join(layer.Dir, name), Mode: 0o755})
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("reading the layer in %s: %w", layer.Dir, err)
		}
		draft, err := h.Draft(ctx, base)
		if err != nil {
			return err
		}
		defer draft.Discard(ctx)
		return draft.Save(ctx, name, dockerclient.Layer, files)
	})
	image.Path = base.Path // which an image that had a volume loses with it
	return image, err
}
