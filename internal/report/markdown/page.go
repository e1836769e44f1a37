package markdown

import (
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/host/printable"
)

// A page is Markdown of bounded size. Pieces go in whole or not at all, so a
// cut never opens a code span, and nothing follows the first that did not fit.
type page struct {
	b    strings.Builder
	room int // in bytes
	rows int // the most in one list or table
	cut  bool
}

func (p *page) write(m markup) {
	if p.cut = p.cut || p.b.Len()+len(m) > p.room; !p.cut {
		p.b.WriteString(string(m))
	}
}

// several writes lines after their lead, as many as a list may have, and in
// no more than a third of the page, so that one list cannot crowd out the rest.
func (p *page) several(lead markup, lines []markup) {
	if len(lines) == 0 {
		return
	}
	shown, size := 0, 0
	for shown < min(len(lines), p.rows) && size < p.room/3 {
		size += len(lines[shown])
		shown++
	}
	text := lead + join(lines[:shown], "") + "\n"
	if shown < len(lines) {
		text += "And " + number(len(lines)-shown) + " more.\n\n"
	}
	p.write(text)
}

func (p *page) list(title markup, items []markup) {
	for i, item := range items {
		items[i] = "- " + item + "\n"
	}
	p.several("**"+title+"**\n\n", items)
}

func (p *page) table(rows []markup, header ...markup) {
	p.several(row(header...)+markup("|"+strings.Repeat("---|", len(header))+"\n"), rows)
}

// fold hides what body writes behind a title, which must be our own words:
// Markdown is not read there. An empty body leaves no trace.
func (p *page) fold(title markup, body func(*page)) {
	open, end := "<details><summary>"+title+"</summary>\n\n", markup("</details>\n\n")
	inner := &page{room: p.room - p.b.Len() - len(open) - len(end), rows: p.rows}
	if body(inner); inner.b.Len() > 0 {
		p.write(open + inner.text() + end)
	}
	p.cut = p.cut || inner.cut
}

func (p *page) text() markup { return markup(p.b.String()) }

// finish returns the text, and says so if it is not all there.
func (p *page) finish() markup {
	if p.cut {
		return p.text() + "The rest is left out for length. The JSON and HTML reports have it.\n\n"
	}
	return p.text()
}

func number(n int) markup { return markup(strconv.Itoa(n)) }

func count(n int, noun markup) markup { return markup(printable.Count(n, string(noun))) }
