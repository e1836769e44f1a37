// Package plaintext renders reports for a terminal of 80 columns.
package plaintext

import (
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

type (
	// Style selects colour and the level of detail.
	Style = report.Style
	// A Summary lists and counts the reports on many skills.
	Summary = report.Summary
	// An Inventory lists the installed skills.
	Inventory = report.Inventory
)

// Report renders one report.
func Report(r *report.Report, style Style) string { return report.Text(r, style) }

// Diff renders a comparison of two versions.
func Diff(d *report.Diff, style Style) string { return report.DiffText(d, style) }

// Install renders only the result of an installation.
func Install(i *report.Install, style Style) string { return report.InstallText(i, style) }

// RuleList renders a line for each rule.
func RuleList(rules []risk.Rule, style Style) string { return report.RuleList(rules, style) }

// Rule explains one rule.
func Rule(r risk.Rule, style Style) string { return report.RuleText(r, style) }
