package planfile

import (
	"errors"
	"io"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// syntaxError returns the YAML parser's error for text, without its line
// number, or "".
func syntaxError(text string) string {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		switch err := decoder.Decode(&yaml.Node{}); {
		case errors.Is(err, io.EOF):
			return ""
		case err != nil:
			what := strings.TrimPrefix(err.Error(), "yaml: ")
			if strings.HasPrefix(what, "line ") {
				_, what, _ = strings.Cut(what, ": ")
			}
			return what
		}
	}
}

// notYAML records why text does not parse. The parser often reports the
// enclosing block's line, or none, so this finds the shortest prefix of lines
// that gives the same error.
func (r *reader) notYAML(text string) {
	what, lines := syntaxError(text), slices.Collect(strings.Lines(text))
	i := sort.Search(len(lines)-1, func(i int) bool { return syntaxError(strings.Join(lines[:i+1], "")) == what })
	r.addError(&yaml.Node{Line: i + 1}, "not YAML: "+what, syntaxFix(what, lines[i]))
}

func syntaxFix(what, line string) string {
	value := strings.TrimLeft(line, " -")
	if _, rest, keyed := strings.Cut(value, ": "); keyed {
		value = rest
	}
	value = strings.TrimSpace(value)
	const orBlock = ", or on the lines below a |"
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "indent with spaces, and not with tabs"
	case strings.Contains(what, "escape"), strings.Contains(what, "hexdecimal"):
		return `a \ has a meaning within "double quotes"; put the value in 'single quotes'`
	case strings.Contains(what, "end of stream"):
		return "close the quote that opens here"
	case strings.Contains(what, "unknown anchor"), strings.Contains(what, "alphabetic or numeric") && !strings.Contains(value, "&&"):
		return "YAML takes a leading * or & for a reference; put the value in 'single quotes'"
	case strings.Contains(what, "expected ','"):
		return "close the bracket, and put 'single quotes' round an item that has a bracket, a comma or a colon"
	case strings.IndexAny(value, "\"'[{@`%>|") == 0:
		return "YAML gives a leading " + value[:1] + " a meaning; put the whole value in 'single quotes'" + orBlock
	case strings.Contains(value, ": "), strings.HasSuffix(value, ":") && strings.Contains(line, ": "):
		return `the value has a colon, which starts a mapping; put it in 'single quotes'` + orBlock
	}
	return `write "key: value" or "- item", indented as far as the others of its level`
}
