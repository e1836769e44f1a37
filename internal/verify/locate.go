package verify

import (
	"cmp"

	"github.com/skilltest/skilltest/internal/report"
)

// Locate says where an author should look for what a step of a run did to
// target: the script that the probe saw do it, or else the step, and there the
// line at which reading foresaw it.
func Locate(r *report.Report, step int, target string) (file string, line int) {
	var s report.Step
	if step >= 0 && step < len(r.Run.Steps) {
		s = r.Run.Steps[step]
	}
	file, line = cmp.Or(s.File, s.Script, mainFile), s.Line
	script := ""
	for _, b := range r.Run.Behaviors {
		for _, e := range b.Evidence {
			if b.Target == target && e.Process != nil && e.Process.Step == step {
				script = cmp.Or(script, e.File)
			}
		}
	}
	if script == "" || script == file {
		return file, line
	}
	for _, f := range r.Predicted {
		for _, e := range f.Evidence {
			if f.Target == target && e.File == script {
				return script, e.Line
			}
		}
	}
	return script, 0
}
