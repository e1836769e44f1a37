package worktree

import "context"

// Clean removes the control groups and folders of runs that were killed.
// Namespaces and mounts need no cleaning: they end with their processes.
func (d *driver) Clean(context.Context) (removed []string, _ error) {
	h, err := d.host()
	if err != nil {
		return nil, err
	}
	removed = sweepScratch(h.newIdentity())
	if h.cgroup != nil {
		removed = append(removed, h.cgroup.Sweep()...)
	}
	return removed, nil
}
