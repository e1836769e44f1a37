package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skilltest/skilltest/internal/host/printable"
)

// Style is how a text report looks.
type Style struct {
	Color   bool
	Verbose bool     // leave nothing out
	Views   []string // the further views to show
}

const pageWidth = 80

// A color is a parameter of the terminal's SGR sequence.
type color string

const (
	plain  color = ""
	bold   color = "1"
	faint  color = "2"
	red    color = "1;31"
	green  color = "1;32"
	yellow color = "1;33"
)

// A span is text in one colour.
type span struct {
	color color
	text  string
}

// A page is a text report being written. All text enters through line, which
// makes it printable, so no renderer can forget to.
type page struct {
	Style
	b strings.Builder
}

func (p *page) line(spans ...span) {
	for i, s := range spans {
		text := printable.Line(s.text)
		if i == len(spans)-1 {
			text = strings.TrimRight(text, " ")
		}
		if p.Color && s.color != plain && text != "" {
			text = "\x1b[" + string(s.color) + "m" + text + "\x1b[0m"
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

// The left margin holds a label, and text starts at one column after it.
const (
	labelWidth = 10
	textWidth  = pageWidth - 2 - labelWidth
)

// entry writes text beside a label, folded at spaces.
func (p *page) entry(label, text span) {
	for _, row := range fold(printable.Line(text.text), textWidth) {
		p.line(span{label.color, "  " + pad(label.text, labelWidth)}, span{text.color, row})
		label = span{}
	}
}

// more continues an entry with one line, cut to fit unless the page is verbose.
func (p *page) more(text span) {
	if !p.Verbose {
		text.text = clip(printable.Line(text.text), textWidth)
	}
	p.entry(span{}, text)
}

// command continues an entry with a line that stays whole, to be copied.
func (p *page) command(text string) { p.line(span{plain, pad("", 2+labelWidth) + text}) }

// list writes items beside a label: at most limit, unless the page is verbose.
func (p *page) list(label string, items []string, limit int) {
	shown, hidden := head(items, limit, p.Verbose)
	for _, item := range shown {
		p.entry(span{faint, label}, span{plain, item})
		label = ""
	}
	p.andMore(hidden)
}

func (p *page) andMore(n int) {
	if n > 0 {
		p.more(span{faint, fmt.Sprintf("and %d more (--verbose)", n)})
	}
}

// head returns the items to show and the number left out, which is never one:
// saying so would take as much room as showing it.
func head[T span | string | int](items []T, limit int, all bool) (shown []T, hidden int) {
	if all || len(items) <= limit+1 {
		return items, 0
	}
	return items[:limit], len(items) - limit
}

func width(s string) int { return utf8.RuneCountInString(s) }

func pad(s string, n int) string { return s + strings.Repeat(" ", max(n-width(s), 0)) }

// clip shortens s to n columns, in the middle, as both ends of a path matter.
func clip(s string, n int) string {
	r := []rune(s)
	if len(r) <= n {
		return s
	}
	return string(r[:n/2]) + "…" + string(r[len(r)-(n-n/2-1):])
}

// fold breaks s at spaces into rows of n columns. A longer word stays whole,
// so that a path can be copied.
func fold(s string, n int) []string {
	if width(s) <= n {
		return []string{s}
	}
	var rows []string
	row := ""
	for word := range strings.FieldsSeq(s) {
		switch {
		case row == "":
			row = word
		case width(row)+1+width(word) > n:
			rows, row = append(rows, row), word
		default:
			row += " " + word
		}
	}
	return append(rows, row)
}
