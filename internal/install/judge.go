package install

import (
	"context"

	"github.com/skilltest/skilltest/internal/install/inventory"
	"github.com/skilltest/skilltest/internal/pipeline"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// JudgeWith sets the options that fetch and judge skills. With runFirst, every
// skill is run. Otherwise it is scanned, and newRunner is called only when the
// user takes up the offer of a run.
func (o *Options) JudgeWith(s pipeline.Scanner, newRunner func() (*pipeline.Runner, error), runFirst bool) error {
	o.Peers = installedPeers()
	o.Open = func(ctx context.Context, arg, pick string) (*source.Source, error) {
		picking := s
		picking.Source.Skill, picking.Source.PreferSkill = pick, true
		return picking.Open(ctx, arg, false)
	}
	if runFirst {
		runner, err := newRunner()
		if err == nil {
			o.Judge = runner.Run
		}
		return err
	}
	o.Judge, o.HasSteps = s.Scan, (&pipeline.Runner{Scanner: s}).HasSteps
	o.Run = func(ctx context.Context, subject source.Subject) (*report.Report, error) {
		runner, err := newRunner()
		if err != nil {
			return nil, err
		}
		return runner.Run(ctx, subject)
	}
	return nil
}

func installedPeers() *risk.Peers {
	installed, _ := inventory.Find(inventory.Options{}) // overlap is advice, and no reason to fail
	var peers []risk.Peer
	for _, s := range installed {
		if s.Kind == skill.KindSkill {
			peers = append(peers, risk.Peer{Name: s.Name, Description: s.Description, Tools: s.Tools})
		}
	}
	return risk.NewPeers(peers)
}
