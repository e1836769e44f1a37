package docker

import (
	"context"
	"fmt"
)

// Clean removes the containers whose skilltest has died.
func (d *driver) Clean(ctx context.Context) (removed []string, _ error) {
	h, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	ids, err := h.RemoveOrphans(ctx)
	for _, id := range ids {
		removed = append(removed, fmt.Sprintf("container %.12s", id))
	}
	return removed, err
}
