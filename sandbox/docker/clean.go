package docker

import (
	"context"
	"fmt"
	"strings"

	"github.com/skilltest/skilltest/internal/host/dockerclient"
)

// Clean removes the containers whose skilltest has died, and the layers that
// were too young to prune when they were superseded.
func (d *driver) Clean(ctx context.Context) (removed []string, _ error) {
	h, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	ids, err := h.RemoveOrphans(ctx)
	for _, id := range ids {
		removed = append(removed, fmt.Sprintf("container %.12s", id))
	}
	for _, id := range h.Prune(ctx, dockerclient.Layer, keepLayers, keepAge) {
		removed = append(removed, fmt.Sprintf("image %.12s", strings.TrimPrefix(id, "sha256:")))
	}
	return removed, err
}
