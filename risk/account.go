package risk

import (
	"fmt"

	"github.com/skilltest/skilltest/risk/internal/extract"
	"github.com/skilltest/skilltest/skill"
)

// account says what was read and what was not.
func (a *Assessment) account(s *skill.Snapshot, read extract.Result) {
	for _, f := range s.Files() {
		if _, text := f.Text(); text {
			a.Files = append(a.Files, f.Path)
		} else if f.Link == "" {
			a.NotRead = append(a.NotRead, f.Path+": not text")
		}
	}
	for _, u := range s.Unread() {
		if note := u.Path + ": " + u.Reason; u.Blocking {
			a.Unverifiable = append(a.Unverifiable, note)
		} else {
			a.NotRead = append(a.NotRead, note)
		}
	}
	for _, ref := range read.Outside {
		a.NotRead = append(a.NotRead, fmt.Sprintf("%s: outside the skill (%s:%d)", ref.Target, ref.File, ref.Line))
	}
}
