package parse

import (
	"slices"
	"sort"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// maxLoadTime bounds the load-time commands of one file.
const maxLoadTime = 1 << 10

// loadTime finds the commands that an agent runs as it loads a SKILL.md: a code
// span after a "!" that starts a line or follows a space, and a fence opened
// with "!". The agent searches the raw text, so no Markdown shields them.
func loadTime(text string) []Snippet {
	var found []Snippet
	lines := datafile.Lines{Text: text}
	for at := 0; ; {
		i := strings.IndexByte(text[at:], '!')
		if i < 0 || len(found) == maxLoadTime {
			return found
		}
		bang := at + i
		at = bang + 1
		start, end := 0, 0
		switch before := text[:bang]; {
		case strings.HasSuffix(before, "```"):
			start, end = fenceAfter(text, bang)
		case strings.HasPrefix(text[at:], "`") && (bang == 0 || strings.ContainsAny(before[bang-1:], " \t\n\r")):
			start, end = spanAt(text, at)
		}
		if end <= start {
			continue
		}
		at = end
		command := strings.TrimLeft(text[start:end], " \t\n")
		if trimmed := strings.TrimRight(command, " \t\n"); trimmed != "" {
			found = append(found, Snippet{Kind: LoadTime, Lang: Shell, Line: lines.At(end - len(command)), Text: trimmed})
		}
	}
}

// spanAt returns the content of the code span that opens at offset.
func spanAt(text string, offset int) (start, end int) {
	mark := "`"
	if strings.HasPrefix(text[offset:], "``") {
		mark = "``"
	}
	start = offset + len(mark)
	return start, start + strings.Index(text[start:], mark)
}

// fenceAfter returns the content of the fence whose "!" is at bang. In the
// middle of a line, backticks are a fence only if they close on that line.
func fenceAfter(text string, bang int) (start, end int) {
	start = bang + 1
	content, _, closed := strings.Cut(text[start:], "```")
	before := strings.TrimRight(text[:bang], "` \t>-*+.)0123456789")
	if before == "" || strings.HasSuffix(before, "\n") || closed && !strings.Contains(content, "\n") {
		return start, start + len(content)
	}
	return 0, 0
}

// mergeLoadTime adds commands in place of the spans and blocks that Markdown
// made of the same text, and gives them their context.
func (f *finder) mergeLoadTime(commands []Snippet) {
	type key struct {
		line int
		word string
	}
	keyOf := func(s Snippet) key {
		word, _, _ := strings.Cut(strings.TrimSpace(s.Text), "\n")
		return key{s.Line, strings.TrimSpace(word)}
	}
	index := map[key]int{}
	for i := range commands {
		c := &commands[i]
		c.File = f.file
		if above := sort.Search(len(f.Prose), func(i int) bool { return f.Prose[i].Line > c.Line }); above > 0 {
			c.Heading = f.Prose[above-1].Heading
		}
		index[keyOf(*c)] = i
	}
	f.Snippets = slices.DeleteFunc(f.Snippets, func(s Snippet) bool {
		i, same := index[keyOf(s)]
		if same = same && (s.Kind == Inline || s.Tag == "!"); same {
			c := &commands[i]
			c.Heading, c.Lead, c.Comment, c.Quote = s.Heading, s.Lead, s.Comment, s.Quote
		}
		return same
	})
	f.Snippets = append(f.Snippets, commands...)
}
