package python

import (
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// A quoting is the way in which one string is written.
type quoting struct {
	mark        string
	raw, fields bool
}

// quoted scans a string that starts at the current quotation mark.
func (s *scanner) quoted(prefix string) {
	q := quoting{s.src[s.pos : s.pos+1], strings.Contains(prefix, "r"), strings.ContainsAny(prefix, "ft")}
	if c := s.peek(0); s.peek(1) == c && s.peek(2) == c {
		q.mark = s.src[s.pos : s.pos+3]
	}
	s.pos += len(q.mark)
	if q.fields {
		s.emit(openText, "")
	}
	for s.literal(q); q.fields && s.peek(0) == '{'; s.literal(q) {
		if s.peek(1) == '{' {
			s.emit(text, "{")
			s.pos += 2
		} else {
			s.field(q)
		}
	}
	if strings.HasPrefix(s.src[s.pos:], q.mark) {
		s.pos += len(q.mark)
	} else {
		s.Partial = true
	}
	if q.fields {
		s.emit(closeText, "")
	}
}

// literal emits the text up to the end of the string or the next field.
func (s *scanner) literal(q quoting) {
	start, line := s.pos, s.line
	for ; s.pos < len(s.src); s.pos++ {
		c := s.src[s.pos]
		if c == q.mark[0] && strings.HasPrefix(s.src[s.pos:], q.mark) || c == '{' && q.fields || c == '\n' && len(q.mark) == 1 {
			break
		}
		if c == '\\' {
			s.pos += s.escaped(q)
			c = s.src[s.pos]
		}
		if c == '\n' {
			s.line++
		}
	}
	body := s.src[start:s.pos]
	if q.fields {
		body = strings.ReplaceAll(body, "}}", "}")
	}
	if !q.raw {
		body = ir.Unescape(body, escape)
	}
	s.tokens = append(s.tokens, token{body, line, text})
}

// escaped returns how many bytes the backslash at the current position protects.
func (s *scanner) escaped(q quoting) int {
	switch next := s.peek(1); {
	case s.pos+1 == len(s.src), next == '{' && q.fields:
		return 0
	case next == 'N' && s.peek(2) == '{' && !q.raw:
		return 2
	}
	return 1
}

// field scans {expression!conversion:format}, emitting the expression and any
// fields nested in the format, each in braces.
func (s *scanner) field(q quoting) {
	s.pos++
	if !s.Enter() {
		return
	}
	defer s.Leave()
	s.emit(operator, "{")
	s.code(true)
	if last := len(s.tokens) - 1; s.tokens[last].kind == operator && s.tokens[last].text == "=" {
		s.tokens = s.tokens[:last]
	}
	s.emit(operator, "}")
	for s.pos < len(s.src) && !strings.HasPrefix(s.src[s.pos:], q.mark) && s.peek(0) != '\n' {
		switch s.peek(0) {
		case '}':
			s.pos++
			return
		case '{':
			s.field(q)
		default:
			s.pos++
		}
	}
}

// escape decodes the escapes that are Python's own. An unknown one keeps its backslash.
func escape(after string) (string, int) {
	if after[0] == 'a' {
		return "\a", 1
	}
	if after[0] == 'U' && len(after) >= 9 {
		return ir.Rune(after[1:9], 16, 9)
	}
	return `\`, 0
}
