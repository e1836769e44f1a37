package ledger

import (
	"errors"
	"io/fs"
	"maps"
	"os"

	"github.com/skilltest/skilltest/skill"
)

// A folder and its record cannot be replaced in one step. So the new record is
// written first, as a proposal, and holds from the moment that the folder
// matches it. Making it final is a rename, which a full disk does not stop.

func (l *Ledger) proposal(dir string) string { return l.path(dir) + ".proposed" }

// Propose writes the record of a folder that is about to be put in place.
func (l *Ledger) Propose(r Record) error { return l.write(l.proposal(r.Dir), r) }

// CommitProposal makes the proposal for a folder final if the folder matches it, and
// otherwise drops it.
func (l *Ledger) CommitProposal(dir string) error {
	if l.matchingProposal(dir) != nil {
		return os.Rename(l.proposal(dir), l.path(dir))
	}
	if err := os.Remove(l.proposal(dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// matchingProposal returns the proposal for a folder, if there is one that it matches.
func (l *Ledger) matchingProposal(dir string) *Record {
	r, err := read(l.proposal(dir))
	if r == nil || err != nil {
		return nil
	}
	if s, err := Load(dir); err != nil || !maps.Equal(Files(s), r.Files) {
		return nil
	}
	return r
}

// Load reads a folder to compare it with a record, which may have been made
// under higher limits than the default ones.
func Load(dir string) (*skill.Snapshot, error) {
	const files = 1 << 17
	return skill.Load(skill.Location{Dir: dir}, skill.Limits{FileBytes: 256 << 20, AuxFiles: files, TotalFiles: files})
}
