package docker

import (
	"context"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/host/dockerclient"
)

// standard returns the image of the current recipe, which it builds and imports
// if the engine lacks it.
func (d *driver) standard(ctx context.Context, h *host) (dockerclient.Image, error) {
	name := dockerclient.Base.Name(images.ID())
	return d.ensure(ctx, h, name, func() error {
		built, err := images.RootFS(ctx, images.Options{Engine: h.Client, Progress: d.options.Progress})
		if err != nil {
			return err
		}
		root, err := built.Open()
		if err != nil {
			return err
		}
		defer root.Close()
		d.options.Progress("importing the image into Docker")
		defer h.Prune(ctx, dockerclient.Base, keepBases, keepAge)
		return h.Import(ctx, name, dockerclient.Base, root)
	})
}
