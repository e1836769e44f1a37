package unpack

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// textParts match the members of Office and OpenDocument files that hold wording.
var textParts = []string{
	"word/document*.xml", "word/header*.xml", "word/footer*.xml", "word/*notes.xml", "word/comments.xml",
	"ppt/slides/*.xml", "ppt/notesSlides/*.xml", "ppt/comments/*.xml",
	"xl/sharedStrings.xml", "xl/comments*.xml", "docProps/core.xml", "content.xml",
}

func holdsText(member string) bool {
	return slices.ContainsFunc(textParts, func(pattern string) bool {
		ok, _ := path.Match(pattern, member)
		return ok
	})
}

var paragraphs = []string{"p", "h", "si", "comment", "title", "subject", "description"}

// document opens the wording of one part: what is shown, with a blank line
// between paragraphs, and apart from it what is hidden. A part that is not XML
// is opened as any other member.
func (w *walk) document(part Piece, r io.Reader) {
	var raw bytes.Buffer
	_, err := raw.ReadFrom(io.LimitReader(r, maxPiece+1))
	shown, hidden, ok := "", "", false
	if err == nil && raw.Len() <= maxPiece {
		shown, hidden, ok = wording(raw.Bytes())
	}
	if !ok {
		w.read(part, io.MultiReader(&raw, r))
		return
	}
	for i, text := range []string{shown, hidden} {
		if p := part.inner([]Format{OfficeText, HiddenText}[i], 0, ""); strings.TrimSpace(text) != "" {
			p.Data = text
			w.open(p)
		}
	}
}

func wording(part []byte) (shown, hidden string, ok bool) {
	var plain, unseen strings.Builder
	out := &plain
	// No element of a real part has anything like this many attributes, and each costs memory.
	for tag := range bytes.SplitSeq(part, []byte("<")) {
		if len(tag) > 1<<20 {
			return "", "", false
		}
	}
	for d := xml.NewDecoder(bytes.NewReader(part)); ; {
		token, err := d.RawToken()
		if err != nil {
			return plain.String(), unseen.String(), errors.Is(err, io.EOF) && bytes.Contains(part[:min(len(part), 8)], []byte("<"))
		}
		switch t := token.(type) {
		case xml.CharData:
			out.Write(t)
		case xml.Comment:
			unseen.WriteString(string(t) + "\n\n")
		case xml.StartElement:
			switch name := t.Name.Local; {
			case name == "br" || name == "tab" || name == "s":
				out.WriteByte(' ')
			case hides(t):
				out = &unseen
			}
		case xml.EndElement:
			if slices.Contains(paragraphs, t.Name.Local) {
				plain.WriteString("\n\n")
				unseen.WriteString("\n\n")
			}
			if t.Name.Local == "r" || t.Name.Local == "pPr" {
				out = &plain
			}
		}
	}
}

// hides reports whether a run's property makes it invisible: marked as hidden,
// or set at two points or less.
func hides(property xml.StartElement) bool {
	value := ""
	if len(property.Attr) > 0 {
		value = property.Attr[0].Value
	}
	switch property.Name.Local {
	case "vanish":
		return value != "0" && value != "false"
	case "sz":
		return property.Name.Space == "w" && len(value) == 1 && value <= "4"
	}
	return false
}
