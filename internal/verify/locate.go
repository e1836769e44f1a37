package verify

import (
	"cmp"

	"github.com/skilltest/skilltest/internal/report"
)

// Locate returns the file and line responsible for what a step did to target.
// That is the script that the probe saw do it, at the line where the static
// scan predicted it, or else the step itself.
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
