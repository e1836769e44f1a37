package policy

import (
	"fmt"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/policy/config"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/skill"
)

// ownerCredits is what a trusted owner takes off the risk score.
const ownerCredits = 20

// TrustCredits returns what a skill's owner takes off its risk score. Untrusted
// overrides the configuration. No configuration makes a fetched skill the
// user's own, as that would lower its sandbox.
func TrustCredits(p config.Policy, from source.Provenance, trust skill.Trust) int {
	if trust != skill.Untrusted && p.Trusts(from) {
		return ownerCredits
	}
	return 0
}

// BlockReason says why p refuses a skill whatever its verdict, or returns "".
func BlockReason(p config.Policy, r *report.Report) string {
	if radar := r.Views.Radar; p.BlockHighRisk && radar.Level == "high" {
		return fmt.Sprintf("the radar is High (%d of 100), and policy.blockHighRisk is set", radar.Total)
	}
	return ""
}

// PermitFlags returns an error if p forbids one of the install flags.
func PermitFlags(p config.Policy, f Flags) error {
	const hint = "leave it out, or change the configuration"
	switch {
	case f.Force && !p.AllowForce:
		return fault.New(fault.Policy, "policy.allowForce forbids --force", hint)
	case f.AllowUnverifiable && !p.AllowUnverifiableOverride:
		return fault.New(fault.Policy, "policy.allowUnverifiableOverride forbids --allow-unverifiable", hint)
	}
	return nil
}
