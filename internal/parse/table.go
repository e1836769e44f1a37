package parse

import "strings"

// splitTable splits a paragraph before the header of its table, if it has one.
func splitTable(paragraph string) (words, table string) {
	previous, offset := 0, 0
	for line := range strings.Lines(paragraph) {
		if offset > 0 && strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-") {
			return strings.TrimSuffix(paragraph[:previous], "\n"), paragraph[previous:]
		}
		previous, offset = offset, offset+len(line)
	}
	return paragraph, ""
}

// table adds each cell as a passage, introduced by its column's header. A code
// span has its whole row round it, since the next cell often says what it is.
func (f *finder) table(table string, at place) {
	var header []string
	at.listed = true
	intro := lastSentence(at.lead)
	for i, row := range strings.Split(table, "\n") {
		if i == 1 {
			continue
		}
		texts, around := cells(row), head(row)
		for column, text := range texts {
			if text == "" {
				continue
			}
			cell := at
			cell.line += i
			if cell.lead = intro; column < len(header) {
				cell.lead = join(intro, head(header[column]))
			}
			first := len(f.Snippets)
			f.prose(text, cell)
			for j, lead := first, join(cell.lead, around); j < len(f.Snippets); j++ {
				f.Snippets[j].Lead = lead
			}
		}
		if i == 0 {
			header = texts
		}
	}
}

// cells splits a row at the pipes that are neither escaped nor in a code span.
func cells(row string) []string {
	var texts []string
	row = strings.TrimPrefix(strings.TrimSpace(row), "|")
	spans, start := codeSpans(row), 0
	for i := 0; i <= len(row); i++ {
		switch {
		case len(spans) > 0 && i == spans[0].start:
			i, spans = spans[0].end-1, spans[1:]
		case i == len(row) || row[i] == '|' && (i == 0 || row[i-1] != '\\'):
			texts = append(texts, strings.ReplaceAll(strings.TrimSpace(row[start:i]), `\|`, "|"))
			start = i + 1
		}
	}
	return texts
}
