package observe

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/probes"
)

// Python tries out the temporary folder by making a file with a random name and
// deleting it again. Such a file is background once it has gone, and a write
// like any other if it is still there at the end of the step.
type tempCheck struct {
	target string
	by     process
}

const (
	tempCheckLength   = 8
	tempCheckAlphabet = "abcdefghijklmnopqrstuvwxyz0123456789_"
	maxTempChecks     = 16 // at once
)

// beginsTempCheck holds back an open that may be the start of a check.
func (o *Observer) beginsTempCheck(p *process, target string, e probes.Event) bool {
	dir, name := path.Split(target)
	begins := p.program == "python" && e.Errno == 0 && e.Mode == 0o600 && e.Access == probes.Reads|probes.Writes|probes.Creates &&
		dir == "/tmp/" && len(name) == tempCheckLength && strings.Trim(name, tempCheckAlphabet) == "" &&
		len(o.step.tempChecks) < maxTempChecks
	if begins {
		o.step.tempChecks = append(o.step.tempChecks, tempCheck{target, *p})
	}
	return begins
}

// endsTempCheck reports whether deleting target completes a check.
func (o *Observer) endsTempCheck(target string) bool {
	before := len(o.step.tempChecks)
	o.step.tempChecks = slices.DeleteFunc(o.step.tempChecks, func(c tempCheck) bool { return c.target == target })
	return len(o.step.tempChecks) < before
}

// endTempChecks records the files that were not checks after all.
func (o *Observer) endTempChecks() {
	for _, c := range o.step.tempChecks {
		o.write(&c.by, c.target, 0)
	}
}
