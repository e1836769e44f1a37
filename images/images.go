package images

import (
	"context"
	"io"
	"time"

	"github.com/skilltest/skilltest/images/internal/builder"
	"github.com/skilltest/skilltest/images/internal/recipe"
	"github.com/skilltest/skilltest/internal/environment/debian"
	"github.com/skilltest/skilltest/internal/host/cache"
)

const cacheStore = "images"

// An Engine builds container images.
type Engine interface {
	// Build builds a Dockerfile that has no context. It gives progress each line
	// of output, and writes the resulting files to export as a tar archive.
	Build(ctx context.Context, dockerfile string, progress func(line string), export io.Writer) error
}

// Options say how to build an image that is not in the cache.
type Options struct {
	// Engine, if set, is tried before mmdebstrap.
	Engine Engine
	// Progress, if set, gets one short line at a time, and none if the image
	// is ready.
	Progress func(string)
}

// An Image is a root filesystem in the cache.
type Image struct {
	ID      string    `json:"id"`     // the digest of the recipe that built it; see [ID]
	Digest  string    `json:"digest"` // of its bytes, as "sha256:..."
	Path    string    `json:"path"`   // of an uncompressed tar archive
	Size    int64     `json:"size"`
	Method  string    `json:"method"` // "dockerfile" or "mmdebstrap"
	Created time.Time `json:"created"`

	entry cache.Entry
}

// Open reads the archive and checks it against Digest. If it differs, the last
// read fails and the next RootFS builds the image again.
func (i Image) Open() (io.ReadCloser, error) { return i.entry.Open(builder.Archive) }

// ID returns the digest of the recipe, which is valid as a file name and as an
// image tag. It does no I/O.
func ID() string { return recipe.Standard().ID() }

// RootFS returns the image of the current recipe. It builds one that is absent
// or damaged, or waits for a process that is already doing so. Images of other
// recipes are removed.
func RootFS(ctx context.Context, o Options) (Image, error) {
	store, err := cache.NewStore(cacheStore)
	if err != nil {
		return Image{}, err
	}
	b := builder.Builder{Recipe: recipe.Standard(), Store: store, Apt: debian.HostApt, Progress: o.Progress}
	if o.Engine != nil {
		b.Engine = o.Engine.Build
	}
	if o.Progress == nil {
		b.Progress = func(string) {}
	}
	entry, err := b.Ensure(ctx)
	if err != nil {
		return Image{}, err
	}
	return imageOf(entry), nil
}

// List returns the intact images in the cache, newest first. It builds nothing.
func List() ([]Image, error) {
	store, err := cache.NewStore(cacheStore)
	if err != nil {
		return nil, err
	}
	entries, err := store.List()
	list := make([]Image, len(entries))
	for i, entry := range entries {
		list[i] = imageOf(entry)
	}
	return list, err
}

func imageOf(entry cache.Entry) Image {
	file := entry.Files[builder.Archive]
	return Image{
		ID:      entry.Key,
		Digest:  file.Digest,
		Path:    entry.Path(builder.Archive),
		Size:    file.Size,
		Method:  entry.Labels[builder.MethodLabel],
		Created: entry.Created,
		entry:   entry,
	}
}
