package skill

import (
	"path"
	"slices"

	"github.com/skilltest/skilltest/skill/internal/tree"
)

// Ends are the start and the end of a file that is too large to load. Padding
// must go before or after what it hides, so they are worth assessing. They are
// no part of the snapshot's content, and the file is still [Unread].
type Ends struct {
	Path       string
	Head, Tail string // at most 64 KiB each
}

// Ends returns the ends of the first few files that were too large.
func (s *Snapshot) Ends() []Ends { return slices.Clone(s.ends) }

func (l *loader) takeEnds(e tree.Entry) {
	const size, files = 64 << 10, 32
	if e.Link == "" && e.Size > l.budget.FileBytes && len(l.ends) < files {
		head, tail := tree.ReadEnds(l.fsys, e.Path, min(size, l.budget.FileBytes))
		l.ends = append(l.ends, Ends{e.Path, head, tail})
	}
}

// FromFile returns a snapshot of one file by itself, such as a member of an
// archive. A file whose name ends in ".md" is taken as the skill's SKILL.md.
func FromFile(f File) *Snapshot {
	s := &Snapshot{name: chooseName(path.Base(f.Path)), kind: KindSkill, files: []File{f}, front: FrontMatter{BodyLine: 1}}
	if text, ok := f.Text(); ok && path.Ext(f.Path) == ".md" {
		s.main, s.front = f.Path, ParseFrontMatter(text)
	}
	s.digest = digest(s.files, nil)
	return s
}
