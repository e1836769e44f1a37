package parse

import (
	"strings"

	"github.com/skilltest/skilltest/internal/parse/limit"
	"github.com/skilltest/skilltest/skill"
)

// Memory follows the number of blocks, cells and spans, not of bytes. Both
// bounds are many times what any real skill needs.
const (
	maxMarks = 1 << 17 // in the text that is parsed at once
	maxFound = 1 << 17 // snippets and passages of one skill
)

var (
	limitMarks   = limit.Of(maxMarks, "lines and marks on one page")
	limitFound   = limit.Of(maxFound, "passages and commands in one skill")
	limitNesting = limit.Of(maxNesting, "levels of nested quotations and lists")
)

// cutMarkdown returns as much of the text as may be parsed at once, in whole
// lines if it can, and the rest.
func cutMarkdown(text string) (piece, rest string) {
	if len(text) <= maxMarks {
		return text, ""
	}
	marks, lineStart, opening := 0, 0, true
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			marks++
			lineStart, opening = i+1, true
		case c == '`' || c == '|' || c == '<':
			marks++
		case opening && strings.IndexByte(">-*+.)", c) >= 0: // may open a list and an item
			marks += 2
		case c > '9':
			opening = false
		}
		if marks > maxMarks {
			if lineStart == 0 {
				lineStart = i
			}
			return text[:lineStart], text[lineStart:]
		}
	}
	return text, ""
}

// full reports whether the skill has used up its room, and says so if it has.
func (f *finder) full() bool {
	if len(f.Snippets)+len(f.Prose) < f.room {
		return false
	}
	f.reach(limitFound)
	return true
}

func (f *finder) reach(l limit.Limit) { f.giveUp("it is " + l.Error()) }

// giveUp records that the file was not read as an agent would read it.
func (f *finder) giveUp(reason string) {
	if len(f.Unread) == 0 {
		f.Unread = append(f.Unread, skill.Unread{Path: f.file, Reason: reason, Blocking: true})
	}
}
