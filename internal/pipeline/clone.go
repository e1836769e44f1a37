package pipeline

import (
	"github.com/skilltest/skilltest/internal/policy/config"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/internal/source/gitrepo"
	"github.com/skilltest/skilltest/skill"
)

func newOwnership(p config.Policy) *gitrepo.Ownership {
	return &gitrepo.Ownership{Trusts: func(r gitrepo.Remote) bool { return p.TrustsOwner(source.Repo(r)) }}
}

// placeClone makes a folder remote if it is in a clone of someone else's
// repository, and names that. verify is for authors, so there it stays local.
func (s Scanner) placeClone(command string, subject source.Subject) (_ source.Subject, clonedFrom string) {
	if s.ownership == nil || subject.Origin != skill.Local || command == "verify" {
		return subject, ""
	}
	if clonedFrom = s.ownership.Stranger(subject.Dir); clonedFrom != "" {
		subject.Origin = skill.Remote
	}
	return subject, clonedFrom
}
