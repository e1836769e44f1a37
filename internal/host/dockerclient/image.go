package dockerclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
)

// ErrNoImage is in the chain of an error about an image that the engine lacks.
var ErrNoImage = errors.New("the Docker engine has no such image")

// An Image is one that the engine has.
type Image struct {
	ID   string
	Arch string // as GOARCH
	Path string // its $PATH, if it sets one

	hasVolumes bool
}

// Image looks up an image. It never pulls one.
func (e *Client) Image(ctx context.Context, name string) (Image, error) {
	found, err := e.api.ImageInspect(ctx, name)
	if errdefs.IsNotFound(err) || errdefs.IsInvalidArgument(err) {
		return Image{}, fmt.Errorf("%w: %q", ErrNoImage, name)
	} else if err != nil {
		return Image{}, e.wrapError("looking for the image", err)
	}
	im := Image{ID: found.ID, Arch: found.Architecture}
	if config := found.Config; config != nil {
		im.hasVolumes = len(config.Volumes) > 0
		for _, variable := range config.Env {
			if path, ok := strings.CutPrefix(variable, "PATH="); ok {
				im.Path = path
			}
		}
	}
	return im, nil
}

// Import makes an image from a tar archive of a root file system. The name
// appears only once the image is whole.
func (e *Client) Import(ctx context.Context, name string, role Role, root io.Reader) error {
	messages, err := e.api.ImageImport(ctx, image.ImportSource{Source: root, SourceName: "-"}, name,
		image.ImportOptions{Changes: []string{"LABEL " + role.label()}})
	if err == nil {
		defer messages.Close()
		err = readProgress(messages, func(string) {})
	}
	return e.wrapError("importing the image", err)
}

// Prune removes the images of a role that are older than age, but for the
// newest few. It leaves any that a container uses or that has a second name,
// and any that another is built on. It returns the ids of those that went.
func (e *Client) Prune(ctx context.Context, role Role, keep int, age time.Duration) (removed []string) {
	// The list is empty on failure, and the next call will try again.
	images, _ := e.api.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("label", role.label()))})
	slices.SortFunc(images, func(a, b image.Summary) int { return cmp.Compare(b.Created, a.Created) })
	for _, im := range images[min(keep, len(images)):] {
		// A user's image inherits the label if it is built on one of ours.
		foreign := slices.ContainsFunc(im.RepoTags, func(tag string) bool {
			return !strings.HasPrefix(tag, role.Name("")) && tag != "<none>:<none>"
		})
		if !foreign && time.Since(time.Unix(im.Created, 0)) >= age && e.discardImage(ctx, im.ID) {
			removed = append(removed, im.ID)
		}
	}
	return removed
}

// discardImage removes an image if it can. One that stays costs only space.
func (e *Client) discardImage(ctx context.Context, name string) (removed bool) {
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	_, err := e.api.ImageRemove(ctx, name, image.RemoveOptions{PruneChildren: true})
	return err == nil
}

// cleanupContext returns a context for clean-up, which has its own timeout and
// is not cancelled with ctx.
func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
}
