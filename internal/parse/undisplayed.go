package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
)

var (
	// hiddenTag opens an element that a browser does not draw.
	hiddenTag = lazy.Regexp(`(?i)^<(\w+)[^<>]*?(?:\shidden\b|display: ?none|visibility: ?hidden|(?:font-size|opacity): ?0(?:px|pt|em)?\s*[;"']|color: ?(?:white|#fff\b|#ffffff|transparent))[^<>]*>|^<(template|noscript)>`)
	// aside is alternative text, or the title of a link or an element.
	aside      = lazy.Regexp(`!\[([^\[\]]+)\]|\](?:\(|: ?)[^\s"]+ +"([^"]+)"|\b(?:alt|title|aria-label)="([^"]+)"`)
	asideHints = []string{"![", `")`, "]:", `alt="`, `title="`, `label="`}
)

// undisplayed returns the sentences of a passage that its markup keeps off the
// page. They stay in the passage too.
func undisplayed(text string) (found []span) {
	const minWords = 5
	marked := strings.Contains(text, "]") || strings.Contains(text, `"`) // as every aside is
	if marked && slices.ContainsFunc(asideHints, func(hint string) bool { return strings.Contains(text, hint) }) {
		for _, m := range aside().FindAllStringSubmatchIndex(text, -1) {
			start, end := max(m[2], m[4], m[6]), max(m[3], m[5], m[7])
			if words := text[start:end]; strings.Count(words, " ")+1 >= minWords || strings.ContainsFunc(words, func(r rune) bool { return r > 0x2e80 }) {
				found = append(found, span{start, end, words})
			}
		}
	}
	for at := 0; ; {
		i := strings.IndexByte(text[at:], '<')
		if i < 0 {
			break
		}
		start := at + i
		at = start + 1
		length := strings.IndexAny(text[at:], "<>")
		if length < len("p hidden") || start > 0 && text[start-1] == '`' {
			continue
		}
		if m := hiddenTag().FindStringSubmatch(text[start : at+length+1]); m != nil {
			start += len(m[0])
			inside, _, _ := strings.Cut(text[start:], "</"+cmp.Or(m[1], m[2]))
			at = start + len(inside)
			found = append(found, span{start, at, inside})
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	return found
}
