package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/install/inventory"
	"github.com/skilltest/skilltest/internal/report"
)

// Remove uninstalls the skill of this name from the scope, and returns where it
// was. Of a linked folder it takes the link, and leaves what that leads to.
// Of a skill that was deleted it takes the record.
func (in *Installer) Remove(ctx context.Context, name string) (removed []report.Target, _ error) {
	places, err := in.Scope.find(installedOrDeleted, name)
	if err != nil {
		return nil, err
	}
	var occupants []destination
	var losses []string
	for _, p := range places {
		o, err := in.inspect(p)
		if err != nil {
			return nil, err
		}
		if loss := o.dataLoss(); loss != "" {
			losses = append(losses, loss)
		}
		occupants = append(occupants, o)
		removed = append(removed, report.Target{Dir: p.dir, Agents: p.agentNames()})
	}
	if len(occupants) == 0 {
		return nil, in.notInstalled(name)
	}
	if in.Flags.DryRun {
		return removed, nil
	}
	loss := strings.Join(losses, "; ")
	if loss != "" && !in.Overwrite && (!in.User.Interactive() || !in.User.Confirm(ctx, loss+". Remove it?")) {
		return nil, fault.New(fault.NotConfirmed, "nothing was removed: "+loss, "to remove it all the same, add --discard")
	}
	return removed, in.withLock(ctx, func() error {
		if err := in.checkUnchanged(occupants); err != nil {
			return err
		}
		for _, o := range occupants {
			if !o.exists {
				if err := in.ledger.Delete(o.dir); err != nil {
					return cannotWrite(o.dir, err)
				}
			}
		}
		if occupants = slices.DeleteFunc(occupants, func(o destination) bool { return !o.exists }); len(occupants) == 0 {
			return nil
		}
		return in.removeDirs(occupants)
	})
}

func installedOrDeleted(o inventory.Options) ([]inventory.Skill, error) {
	installed, err := inventory.Find(o)
	if err != nil {
		return nil, err
	}
	deleted, err := inventory.Deleted(o)
	return append(installed, deleted...), err
}

// removeDirs moves folders out of the agents' sight before it deletes them, so
// that no agent finds half a skill.
func (in *Installer) removeDirs(occupants []destination) error {
	return in.transact(occupants, true, func(moves []move) error {
		for _, m := range moves {
			if err := os.Rename(m.Dir, m.oldPath()); err != nil {
				return cannotWrite(m.Dir, err)
			}
			syncFolder(filepath.Dir(m.Dir))
			in.checkpoint()
		}
		return nil
	})
}

func (in *Installer) notInstalled(name string) error {
	other := in.Scope
	other.Global = !other.Global
	where, hint := "in this project", "see skilltest installed"
	if in.Scope.Global {
		where = "in your home folder"
	}
	switch elsewhere, _ := other.find(installedOrDeleted, name); {
	case len(elsewhere) == 0:
	case other.Global:
		hint = "there is one in your home folder: add --global"
	default:
		hint = "there is one in this project: leave out --global"
	}
	return fault.New(fault.SkillNotFound, fmt.Sprintf("no skill %q is installed %s", name, where), hint)
}
