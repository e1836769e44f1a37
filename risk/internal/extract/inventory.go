package extract

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/unpack"
	"github.com/skilltest/skilltest/skill"
)

// An inventory goes through every file once the source has been read, and so
// knows what the skill does with each.
type inventory struct {
	*reader
	found    *parse.Content
	unpacker unpack.Unpacker
	spare    int // bytes of unpacked text that may be parsed beyond each file's share

	byFile    map[string][]*act.Act // the acts of the source
	evaluates map[string]bool       // the scripts that evaluate code which reading could not tell
	decodes   bool                  // something is decoded and then run
	names     func() map[string]mention
	quotes    func() map[place]bool

	files  []File
	unread []skill.Unread
}

func (r *reader) inventory(found *parse.Content, quick bool) (files []File, unread []skill.Unread) {
	v := newInventory(r, found)
	main, _ := r.skill.Main()
	skipped := 0
	for _, f := range r.skill.Files() {
		_, script := r.scripts[f.Path]
		switch name := path.Base(f.Path); {
		case f.Link != "":
			v.note(f.Path, "a link, to "+f.Link)
		case quick && !script && f.Path != main.Path && !skill.IsMain(name) && name != "package.json" && !r.skill.IsManifest(f.Path) && !r.skill.IsPrompt(f.Path):
			skipped++
		default:
			v.file(f)
		}
	}
	if skipped > 0 {
		v.note(".", fmt.Sprintf("%d more, since --depth quick reads only SKILL.md, scripts and manifests", skipped))
	}
	for _, e := range r.skill.Ends() {
		v.ends(e)
	}
	return v.files, v.unread
}

func (v *inventory) note(file, reason string) {
	v.unread = append(v.unread, skill.Unread{Path: file, Reason: reason})
}

// file reads one file by its content, and lists it as read or not.
func (v *inventory) file(f skill.File) {
	text, isText := f.Text()
	o := v.packedFile(f.Path, f.Data)
	format := unpack.Identify(f.Data)
	switch class := format.Class(); {
	case class == unpack.Code:
		v.note(f.Path, string(format)+", which is not source code")
		o.opaque(unpack.Piece{Data: f.Data}, format)
	case class == unpack.Container:
		v.files = append(v.files, File{f.Path, Data})
	case isText:
		v.files = append(v.files, File{f.Path, v.statusOfText(f.Path)})
		v.secrets(f.Path, text)
		wide := strings.Contains(f.Data[:min(len(f.Data), 4)], "\x00")
		if wide || !strings.Contains(f.Data, "\n") && utf8.ValidString(f.Data) { // its lines are not those of its bytes
			o.data = text
		}
	default:
		o.strings(unpack.Piece{Data: f.Data})
	}
	opened := o.unpack()
	switch {
	case format == "" && !opened && v.isEvaluated(f.Path) && (!isText || isBlob(text)):
		v.scope(f.Path, 1, "").emit(0, behavior.CodeOpaque, behavior.SkillDir+"/"+f.Path, label.Started, label.Unpacked)
	case format == "" && isText:
		o.evaluated(text)
	}
	switch {
	case isText:
	case format.Class() == unpack.Media:
		v.files = append(v.files, File{f.Path, Data})
	case format == "":
		v.note(f.Path, "binary data, of which only the strings were read")
	}
}

// isBlob reports whether text has no words to read.
func isBlob(text string) bool {
	const shortest = 32
	return len(text) >= shortest && !strings.ContainsAny(text, " {")
}

// ends reads what was kept of a file that is too large.
func (v *inventory) ends(e skill.Ends) {
	for _, part := range []string{e.Head, e.Tail} {
		o := v.packedFile(e.Path, part)
		o.lineless = true
		if text, ok := (skill.File{Data: part}).Text(); ok {
			o.source(unpack.Piece{Name: path.Base(e.Path), Data: text})
		}
	}
}
