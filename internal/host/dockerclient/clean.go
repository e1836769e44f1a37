package dockerclient

import (
	"context"
	"errors"
	"os"
	"strconv"
	"syscall"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/hashicorp/go-multierror"
)

// RemoveOrphans removes the containers whose owner, a skilltest process on this
// machine, has died. It returns their ids.
func (e *Client) RemoveOrphans(ctx context.Context) (removed []string, _ error) {
	ours := filters.NewArgs(filters.Arg("label", machineLabel+"="+sandbox.labels()[machineLabel]))
	all, err := e.api.ContainerList(ctx, container.ListOptions{All: true, Filters: ours})
	if err != nil {
		return nil, err
	}
	var errs *multierror.Error
	for _, c := range all {
		role := Role(c.Labels[roleLabel])
		if role != sandbox && role != draft || !processGone(c.Labels[pidLabel]) {
			continue
		}
		err := e.api.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true, RemoveVolumes: true})
		switch {
		case err == nil:
			removed = append(removed, c.ID)
		case !errdefs.IsNotFound(err) && !errdefs.IsConflict(err): // the engine got there first
			errs = multierror.Append(errs, err)
		}
	}
	return removed, errs.ErrorOrNil()
}

// processGone reports whether there is certainly no process with that PID.
func processGone(id string) bool {
	pid, err := strconv.Atoi(id)
	if err != nil || pid <= 0 {
		return false
	}
	p, err := os.FindProcess(pid)
	if err != nil {
		return !errors.Is(err, os.ErrPermission) // only Windows fails here
	}
	defer p.Release() //nolint:errcheck // it only closes a handle
	return errors.Is(p.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
