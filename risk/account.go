package risk

import (
	"fmt"
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/risk/internal/extract"
	"github.com/skilltest/skilltest/skill"
)

// account says what was read and what was not. Every file is in one list or another.
func (a *Assessment) account(s *skill.Snapshot, read extract.Result) {
	a.Files = append(a.Files, read.Files...)
	for _, u := range slices.Concat(s.Unread(), read.Unread) {
		if note := u.Path + ": " + u.Reason; u.Blocking {
			a.Unverifiable = append(a.Unverifiable, note)
		} else {
			a.NotRead = append(a.NotRead, note)
		}
	}
	for _, ref := range read.Outside {
		a.NotRead = append(a.NotRead, fmt.Sprintf("%s: outside the skill (%s:%d)", ref.Target, ref.File, ref.Line))
	}
	// A secret in a file is something that the skill holds, not something that it does.
	a.Facts = slices.DeleteFunc(a.Facts, func(f behavior.Fact) bool { return f.Capability == act.HardCoded })
}
