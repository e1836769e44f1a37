package report

import "github.com/skilltest/skilltest/risk"

// views writes the named views: radar, scorecard, vetting or all.
func (p *page) views(v risk.Views, which []string) {}
