package extract

import (
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// A File is one that was read, and how.
type File struct {
	Path   string
	Status Status
}

// A Status says how far a file was understood.
type Status string

// The statuses.
const (
	Parsed  Status = "parsed"   // by a parser of its language
	Matched Status = "text"     // line by line, for commands and secrets
	Data    Status = "data"     // media or an archive; searched for what it packs
	NotRead Status = "not-read" // or not whole
)

// statusOfText returns the status of a file that is text.
func (r *reader) statusOfText(file string) Status {
	if script, ok := r.scripts[file]; ok && script.Lang != parse.Other && script.Lang != parse.None {
		return Parsed
	}
	if parse.IsDocument(file) || datafile.Is(file) || r.skill.IsManifest(file) || r.skill.IsPrompt(file) {
		return Parsed
	}
	return Matched
}
