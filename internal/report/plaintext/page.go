package plaintext

import (
	"fmt"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report/view"
)

// A line is indented, then has a label, and then text from the margin on.
const (
	indent    = 2
	margin    = indent + 10
	textWidth = printable.PageWidth - margin
)

// colors gives each tone its parameter of the terminal's SGR sequence. Orange
// is from the 256-colour palette, as the basic eight have none.
var colors = map[view.Tone]string{
	view.Faint: "2", view.Strong: "1", view.Good: "1;32", view.Warn: "1;33", view.Elevated: "1;38;5;208", view.Bad: "1;31",
}

// A span is text in one tone.
type span struct {
	tone view.Tone
	text string
}

// A page is text being written. All of it enters through line, which escapes
// control characters, so that no caller can forget to.
type page struct {
	Style
	b strings.Builder
}

func (p *page) line(spans ...span) {
	for len(spans) > 0 && strings.TrimSpace(spans[len(spans)-1].text) == "" {
		spans = spans[:len(spans)-1]
	}
	for i, s := range spans {
		text := printable.Line(s.text)
		if i == len(spans)-1 {
			text = strings.TrimRight(text, " ")
		}
		if p.Color && s.tone != view.Plain && strings.TrimSpace(text) != "" {
			text = "\x1b[" + colors[s.tone] + "m" + text + "\x1b[0m"
		}
		p.b.WriteString(text)
	}
	p.b.WriteByte('\n')
}

// gap leaves one empty line.
func (p *page) gap() {
	if !strings.HasSuffix(p.b.String(), "\n\n") {
		p.b.WriteByte('\n')
	}
}

// cell returns text escaped and padded to n columns.
func cell(tone view.Tone, text string, n int) span {
	return span{tone, printable.Pad(printable.Line(text), n)}
}

// wrapped writes a label, and beside it a value that starts at the given column.
// A label that would touch the value gets a line of its own.
func (p *page) wrapped(label span, column int, v view.Value) {
	label.text = strings.Repeat(" ", indent) + printable.Line(label.text)
	if strings.TrimSpace(label.text) != "" && printable.Width(label.text) >= column {
		p.line(label)
		label = span{}
	}
	text, room := printable.Line(v.Text), printable.PageWidth-column
	lines := []string{text}
	switch {
	case v.Kind == view.Command:
	case v.Kind == view.Excerpt && !p.Verbose:
		lines[0] = printable.Elide(text, room)
	case v.Kind == view.Excerpt:
		lines = printable.WrapStrict(text, room)
	default:
		lines = printable.Wrap(text, room)
	}
	for _, line := range lines {
		p.line(cell(label.tone, label.text, column), span{v.Tone, line})
		label = span{}
	}
}

// entry writes values at the margin, the first beside a label.
func (p *page) entry(label span, values ...view.Value) {
	for _, v := range values {
		p.wrapped(label, margin, v)
		label = span{}
	}
}

// labelled writes prose beside a faint label.
func (p *page) labelled(label, text string) { p.entry(span{view.Faint, label}, view.Value{Text: text}) }

func faint(text string) view.Value { return view.Value{Text: text, Tone: view.Faint} }

func (p *page) andMore(n int) {
	if n > 0 {
		p.entry(span{}, faint(fmt.Sprintf("and %d more (--verbose)", n)))
	}
}
