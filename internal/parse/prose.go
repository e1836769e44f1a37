package parse

import (
	"strings"
	"unicode/utf8"

	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// maxContext bounds a heading or a lead, which many snippets may share. The
// text that is cut from it is still read, as a passage of its own.
const maxContext = 400

// prose adds a passage, with the comments and the code spans in it.
func (f *finder) prose(text string, at place) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if strings.HasPrefix(text, "[") { // [//]: # (a definition is not rendered)
		label, target, _ := strings.Cut(text, "]:")
		target = strings.TrimLeft(target, " ")
		at.comment = at.comment || !strings.Contains(label, "]") && (strings.HasPrefix(target, "# ") || strings.HasPrefix(target, "<> "))
	}
	lines := datafile.Lines{Text: text, After: at.line - 1}
	comments := commentsIn(text)
	f.passage(without(comments, text), at)
	for _, c := range append(comments, undisplayed(text)...) {
		f.passage(c.text, place{line: lines.At(c.start), heading: at.heading, comment: true, quote: at.quote})
	}
}

// without returns text less its comments, on the same lines.
func without(comments []span, text string) string {
	var visible strings.Builder
	done := 0
	for _, c := range comments {
		visible.WriteString(text[done:c.start])
		visible.WriteString(strings.Repeat("\n", strings.Count(c.text, "\n")))
		done = c.end
	}
	return visible.String() + text[done:]
}

func (f *finder) passage(text string, at place) {
	trimmed := strings.TrimLeft(text, " \t\n")
	at.line += strings.Count(text[:len(text)-len(trimmed)], "\n")
	if text = strings.TrimRight(trimmed, " \t\n"); text == "" || f.full() {
		return
	}
	f.Prose = append(f.Prose, Passage{
		File: f.file, Line: at.line, Text: text, Heading: at.heading, Lead: at.lead, Comment: at.comment, Quote: at.quote, Listed: at.listed,
	})
	spans := codeSpans(text)
	if len(spans) == 0 {
		return
	}
	// "Never run:" is the start of the sentence that each item of its list ends.
	intro := lastSentence(at.lead)
	if !strings.HasSuffix(strings.TrimRight(intro, "*_"), ":") {
		intro = ""
	}
	lines := datafile.Lines{Text: text, After: at.line - 1}
	previous := ""
	for i, around := range sentences(text, spans) {
		switch { // spans share their lead, lest each of a million copy it
		case len(around) > maxContext:
			at.lead = around
		case around != previous:
			at.lead = join(intro, around)
		}
		previous = around
		if code := strings.TrimSpace(strings.ReplaceAll(spans[i].text, "\n", " ")); code != "" {
			at.line = lines.At(spans[i].start)
			lang, code := classify("", code)
			f.snippet(Snippet{Kind: Inline, Lang: lang, Text: code}, at)
		}
	}
}

// A span is a stretch of text between marks. Its offsets include the marks.
type span struct {
	start, end int
	text       string
}

// codeSpans pairs runs of backticks of equal length, as CommonMark does.
func codeSpans(text string) []span {
	type run struct{ start, end, next int } // next: the next run as long, or 0
	var runs []run
	for at := 0; ; {
		i := strings.IndexByte(text[at:], '`')
		if i < 0 {
			break
		}
		start := at + i
		at = len(text) - len(strings.TrimLeft(text[start:], "`"))
		runs = append(runs, run{start: start, end: at})
	}
	if len(runs) < 2 {
		return nil
	}
	latest := map[int]int{}
	for i := len(runs) - 1; i >= 0; i-- {
		length := runs[i].end - runs[i].start
		runs[i].next, latest[length] = latest[length], i
	}
	var spans []span
	for i := 0; i < len(runs); i++ {
		if open := runs[i]; open.next != 0 && !strings.HasSuffix(text[:open.start], `\`) {
			i = open.next
			spans = append(spans, span{open.start, runs[i].end, text[open.end:runs[i].start]})
		}
	}
	return spans
}

// commentsIn returns the closed HTML comments that start outside code spans.
func commentsIn(text string) []span {
	if !strings.Contains(text, "<!--") {
		return nil
	}
	var comments []span
	code := codeSpans(text)
	for at := 0; ; {
		i := strings.Index(text[at:], "<!--")
		if i < 0 {
			return comments
		}
		start := at + i
		for len(code) > 0 && code[0].end <= start {
			code = code[1:]
		}
		if len(code) > 0 && code[0].start < start {
			at = code[0].end
			continue
		}
		inside, after, closed := strings.Cut(text[start+len("<!--"):], "-->")
		if !closed {
			return comments
		}
		at = len(text) - len(after)
		comments = append(comments, span{start, at, inside})
	}
}

// sentences returns the sentence round each span, cut to a bounded reach on
// both sides. Full stops inside code end nothing.
func sentences(text string, spans []span) []string {
	around := make([]string, len(spans))
	start, first, next := 0, 0, 0
	for i := 0; i <= len(text); i++ {
		if next < len(spans) && i == spans[next].start {
			i = spans[next].end - 1
			next++
			continue
		}
		if i < len(text) && !endsSentence(text, i) {
			continue
		}
		end := pastEmphasis(text, min(i+1, len(text)))
		for ; first < next; first++ {
			s := spans[first]
			around[first] = strings.TrimSpace(slice(text, max(start, s.start-maxContext), min(end, s.end+maxContext)))
		}
		start = end
	}
	return around
}

// endsSentence reports whether the byte at i is the last of a sentence.
func endsSentence(text string, i int) bool {
	if c := text[i]; c != '.' && c != '!' && c != '?' {
		return false
	}
	if after := text[pastEmphasis(text, i+1):]; after != "" && after[0] != ' ' && after[0] != '\n' {
		return false
	}
	for _, abbreviation := range []string{"e.g", "i.e", "E.g", " vs", "etc", ".."} {
		if strings.HasSuffix(text[:i], abbreviation) {
			return false
		}
	}
	return true
}

// pastEmphasis returns the offset after any marks that close emphasis at i.
func pastEmphasis(text string, i int) int {
	marks := text[i:min(len(text), i+len("***"))]
	return i + len(marks) - len(strings.TrimLeft(marks, "*_"))
}

func lastSentence(text string) string {
	for i := len(text) - len(".*** "); i > 0; i-- {
		if endsSentence(text, i) {
			return strings.TrimSpace(text[pastEmphasis(text, i+1):])
		}
	}
	return text
}

func head(text string) string { return strings.TrimSpace(slice(text, 0, min(len(text), maxContext))) }

func tail(text string) string {
	return strings.TrimSpace(slice(text, max(0, len(text)-maxContext), len(text)))
}

// slice is text[start:end], less any character that an end would split.
func slice(text string, start, end int) string {
	for start < end && !utf8.RuneStart(text[start]) {
		start++
	}
	for end > start && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[start:end]
}

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " " + b
}
