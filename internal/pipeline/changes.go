package pipeline

import (
	"path"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/parse/charset"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/world"
)

// Bounds on diffs, in bytes.
const (
	maxFileDiff = 8 << 10
	maxStepDiff = 48 << 10
	maxHeldText = 8 << 20 // of what an attempt's steps wrote, kept to compare later steps with
)

// fileTracker follows the text files of one sandbox from step to step.
type fileTracker struct {
	world *world.World
	mask  *redactor
	text  map[string]string // by absolute path; only files whose content is known
	held  int
}

func newFileTracker(w *world.World, m *redactor) *fileTracker {
	c := &fileTracker{world: w, mask: m, text: map[string]string{}}
	c.add(w.Files)
	return c
}

// add notes files that are put in the home folder.
func (c *fileTracker) add(files []wire.File) {
	for _, f := range files {
		if f.Mode.IsRegular() && f.Link == "" && len(f.Data) <= wire.MaxText {
			c.text[path.Join(c.world.Home, f.Path)] = f.Data
		}
	}
}

// apply takes a step's changes, and lists them with their diffs. Files that were
// there before have the first claim on the room.
func (c *fileTracker) apply(changes []wire.Change) (listed []report.Change) {
	for _, change := range changes {
		listed = append(listed, report.Change{Path: c.world.Target(change.Path), Kind: string(change.Kind), Size: change.Size})
	}
	room := maxStepDiff
	for _, kind := range []wire.ChangeKind{wire.Modified, wire.Created, wire.Deleted} {
		for i, change := range changes {
			if change.Kind != kind {
				continue
			}
			if old, ok := c.replace(change); ok {
				listed[i].Diff, listed[i].DiffCut = c.hunks(old, change.Text, min(room, maxFileDiff))
				room -= len(listed[i].Diff)
			}
		}
	}
	return listed
}

// replace notes a file's new content. It returns the old, if both are known texts.
func (c *fileTracker) replace(change wire.Change) (old string, ok bool) {
	old, known := c.text[change.Path]
	delete(c.text, change.Path)
	if change.HasText && c.held+len(change.Path)+len(change.Text) <= maxHeldText {
		c.text[change.Path] = change.Text
		c.held += len(change.Path) + len(change.Text)
	}
	if change.Kind == wire.Created {
		return "", change.HasText
	}
	return old, known && charset.IsPlain(old) && (change.HasText || change.Kind == wire.Deleted)
}

// hunks returns a unified diff with no header, in whole lines if any fits. It
// masks first, as neither half a secret nor one with a sign before each of its
// lines would be recognised later.
func (c *fileTracker) hunks(old, next string, room int) (text string, cut bool) {
	const useful = 80 // bytes
	if room < useful {
		return "", old != next
	}
	text = string(diff.Diff("old", []byte(c.mask.text(old)), "new", []byte(c.mask.text(next))))
	text = text[max(strings.Index(text, "@@"), 0):]
	if len(text) <= room {
		return text, false
	}
	text = printable.Head(text, room)
	if strings.Count(text, "\n") > 1 {
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	return text, true
}
