package extract

import "strings"

// lines gives the lines of a text by number. Most texts are never asked for
// one, and a padded one has millions, so the index is small and made on demand.
type lines struct {
	text   string
	starts []int32
}

func (l *lines) count() int {
	if l.starts == nil {
		l.starts = make([]int32, 1, strings.Count(l.text, "\n")+1)
		var at int32
		for line := range strings.Lines(l.text) {
			if at += int32(len(line)); strings.HasSuffix(line, "\n") {
				l.starts = append(l.starts, at)
			}
		}
	}
	return len(l.starts)
}

// at returns line n, from 1, or "" if there is none.
func (l *lines) at(n int) string {
	switch last := l.count(); {
	case n < 1 || n > last:
		return ""
	case n == last:
		return l.text[l.starts[n-1]:]
	}
	return l.text[l.starts[n-1] : l.starts[n]-1]
}

// all yields each line with its number.
func (l *lines) all(yield func(n int, line string) bool) {
	n := 0
	for line := range strings.SplitSeq(l.text, "\n") {
		if n++; !yield(n, line) {
			return
		}
	}
}

// eachLine calls f for each line that is not empty, with continuations joined.
func eachLine(text string, f func(n int, line string)) {
	first, start, end := 1, 0, 0
	for n, line := range (&lines{text: text}).all {
		if end += len(line); end == len(text) || !strings.HasSuffix(line, `\`) {
			if start < end {
				f(first, text[start:end])
			}
			first, start = n+1, end+1
		}
		end++
	}
}
