package policy

import (
	"slices"
	"testing"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

func TestEveryCell(t *testing.T) {
	unread, lost := []string{"big.bin: too large"}, &report.Run{Outcome: report.Incomplete}
	// A ruling for each set of flags: - y f yf u yu fu yfu. It is Accept (+), Ask (?) or Refuse (.).
	for name, c := range map[string]struct {
		level   risk.Level
		report  report.Report
		rulings string
	}{
		"safe":                   {risk.Safe, report.Report{}, "++++++++"},
		"warning":                {risk.Warning, report.Report{}, "?+?+?+?+"},
		"unsafe":                 {risk.Unsafe, report.Report{}, "..++..++"},
		"unverifiable":           {risk.Unverifiable, report.Report{Unverifiable: unread}, "....++++"},
		"unsafe and unread":      {risk.Unsafe, report.Report{Unverifiable: unread}, "......++"},
		"unsafe, evidence lost":  {risk.Unsafe, report.Report{Run: lost}, "......++"},
		"critical":               {risk.Critical, report.Report{}, "........"},
		"critical and unread":    {risk.Critical, report.Report{Unverifiable: unread}, "........"},
		"safe, against policy":   {risk.Safe, report.Report{Blocked: "radar"}, "........"},
		"a level that's unknown": {"", report.Report{}, "........"},
	} {
		for bits := range 1 << 6 {
			on := func(bit int) bool { return bits>>bit&1 == 1 }
			f := Flags{Yes: on(0), Force: on(1), AllowUnverifiable: on(2), DryRun: on(3), CI: on(4)}
			r := c.report
			if r.Decision.Level, r.Depth = c.level, report.Full; on(5) {
				r.Depth = report.Quick
			}
			d := Gate(&r, f)
			if want := map[byte]Ruling{'+': Accept, '?': Ask, '.': Refuse}[c.rulings[bits&7]]; d.Ruling != want {
				t.Errorf("%s, %+v: got %+v, want ruling %d", name, f, d, want)
			}
			if (d.NoInstall != "") != (bits >= 8) || (d.Reason == "") != (d.Ruling == Accept) {
				t.Errorf("%s, %+v, %s: got %+v", name, f, r.Depth, d)
			}

			// The flags that a decision names are enough.
			f.Yes = f.Yes || slices.Contains(d.Needs, "--yes")
			f.Force = f.Force || slices.Contains(d.Needs, "--force")
			f.AllowUnverifiable = f.AllowUnverifiable || slices.Contains(d.Needs, "--allow-unverifiable")
			if (Gate(&r, f).Ruling == Accept) != (c.rulings[7] == '+') {
				t.Errorf("%s: %v do not decide it", name, d.Needs)
			}
		}
	}
}
