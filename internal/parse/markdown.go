package parse

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// A place is the context of some text.
type place struct {
	line           int
	heading        string
	lead           string // what introduces the enclosing list, quotation or table
	comment, quote bool
	listed         bool
}

// A page is one Markdown text being walked.
type page struct {
	*finder
	source  []byte
	lines   datafile.Lines
	heading string
}

// markdown reads a text. One that is too intricate is read in pieces, so that
// padding hides nothing, but a cut may fall inside a block.
func (f *finder) markdown(source string, at place) {
	for source != "" && !f.full() {
		piece, rest := cutMarkdown(source)
		p := page{finder: f, source: []byte(piece), lines: datafile.Lines{Text: piece, After: at.line - 1}, heading: at.heading}
		context := parser.NewContext()
		p.blocks(blockParser().Parse(text.NewReader(p.source), parser.WithContext(context)), at)
		if context.Get(tooDeep) != nil {
			f.reach(limitNesting)
		}
		if source = rest; rest != "" {
			f.reach(limitMarks)
			at.line += strings.Count(piece, "\n")
		}
	}
}

// blocks walks the children of a container. A paragraph introduces what comes
// next, up to another paragraph, a heading or a rule, or the end of a list.
func (p *page) blocks(parent ast.Node, outer place) {
	lead := outer.lead
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		at := outer
		at.heading, at.lead = p.heading, lead
		var content string
		at.line, content = p.content(n)
		switch n := n.(type) {
		case *ast.Heading:
			p.heading, lead = head(content), ""
			at.heading, at.lead = p.heading, ""
			p.prose(content, at)
		case *ast.Paragraph, *ast.TextBlock:
			if last, ok := p.paragraph(content, at, outer.lead); ok {
				lead = last
			}
		case *ast.FencedCodeBlock:
			p.block(content, tagOf(string(n.Language(p.source))), at)
		case *ast.CodeBlock:
			p.indented(content, at)
		case *ast.HTMLBlock:
			p.comment(content, at)
		case *ast.ThematicBreak:
			lead = ""
		case *ast.Blockquote:
			at.quote = true
			p.blocks(n, at)
		case *ast.List:
			at.listed = true
			p.blocks(n, at)
			lead = p.lastItem(n)
		default:
			p.blocks(n, at)
		}
	}
}

// content returns a block's own text, without its containers' markers.
func (p *page) content(n ast.Node) (line int, content string) {
	segments := n.Lines()
	if segments.Len() == 0 {
		return 0, ""
	}
	if whole, ok := p.contiguous(n); ok {
		return p.lines.At(segments.At(0).Start), strings.TrimRight(whole, "\n")
	}
	var b strings.Builder
	for i := range segments.Len() {
		segment := segments.At(i)
		b.Write(segment.Value(p.source))
		if end := segment.Stop; end > 0 && end <= len(p.source) && p.source[end-1] != '\n' && !strings.HasSuffix(b.String(), "\n") {
			b.WriteByte('\n')
		}
	}
	if html, ok := n.(*ast.HTMLBlock); ok && html.HasClosure() {
		b.Write(html.ClosureLine.Value(p.source))
	}
	return p.lines.At(segments.At(0).Start), strings.TrimRight(b.String(), "\n")
}

// contiguous returns a block's text without a copy, if no marker interrupts it.
func (p *page) contiguous(n ast.Node) (string, bool) {
	segments := n.Lines()
	start := segments.At(0).Start
	end := start
	for i := range segments.Len() {
		segment := segments.At(i)
		if segment.Start != end || segment.Padding != 0 {
			return "", false
		}
		end = segment.Stop
	}
	return p.lines.Text[start:end], n.Kind() != ast.KindHTMLBlock
}

// lastItem returns the words that end a list, which introduce a block that its
// author did not indent.
func (p *page) lastItem(list *ast.List) string {
	if item := list.LastChild(); item != nil && item.LastChild() != nil {
		if n := item.LastChild(); n.Kind() == ast.KindParagraph || n.Kind() == ast.KindTextBlock {
			_, content := p.content(n)
			return tail(content)
		}
	}
	return ""
}

// paragraph adds a paragraph, and any table in it. It returns the words that
// introduce the next block, unless there are none but a tag.
func (f *finder) paragraph(content string, at place, outerLead string) (lead string, ok bool) {
	words, table := splitTable(content)
	if words != "" {
		own := at
		own.lead = outerLead
		f.prose(words, own)
		at.line += strings.Count(words, "\n") + 1
		at.lead = tail(words)
	}
	if table != "" {
		f.table(table, at)
		return "", true
	}
	return at.lead, !strings.HasPrefix(words, "<") || strings.ContainsAny(words, " \n") || at.lead == ""
}

func (f *finder) block(content, tag string, at place) {
	if strings.TrimSpace(content) == "" {
		return
	}
	lang, code := classify(tag, content)
	f.snippet(Snippet{Kind: Block, Lang: lang, Tag: tag, Text: code}, at)
}

// indented adds an indented block. One that is no code is usually prose that
// was indented by mistake or under a tag, and an agent reads it as such.
func (f *finder) indented(content string, at place) {
	f.block(content, "", at)
	if lang, _ := classify("", content); lang == None {
		f.prose(content, at)
	}
}

// comment adds an HTML comment that starts a line, and what follows it on its
// last line. An agent reads it like the rest of the page, fences and all.
func (f *finder) comment(content string, at place) {
	inside, after, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(content, " \t"), "<!--"), "-->")
	hidden := at
	hidden.comment, hidden.lead = true, ""
	f.markdown(strings.ReplaceAll(inside, "<!--", "< --"), hidden) // comments do not nest
	at.line += strings.Count(inside, "\n")
	f.prose(after, at)
}

func (f *finder) snippet(s Snippet, at place) {
	if f.full() {
		return
	}
	s.File, s.Line, s.Heading, s.Lead, s.Comment, s.Quote = f.file, at.line, at.heading, at.lead, at.comment, at.quote
	f.Snippets = append(f.Snippets, s)
}

// tagOf returns the language word of an info string such as "{.Bash}" or "sh:run.sh".
func tagOf(info string) string {
	if strings.HasPrefix(info, "!") {
		return "!"
	}
	info = strings.TrimLeft(info, "{.")
	if i := strings.IndexAny(info, ",:;{}="); i >= 0 {
		info = info[:i]
	}
	return strings.ToLower(info)
}
