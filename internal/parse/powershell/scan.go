package powershell

import "strings"

// A scanner moves through text and counts its lines.
type scanner struct {
	text      string
	pos, line int
}

func (s *scanner) done() bool { return s.pos >= len(s.text) }

func (s *scanner) rest() string { return s.text[s.pos:] }

func (s *scanner) peek() byte {
	if s.done() {
		return 0
	}
	return s.text[s.pos]
}

func (s *scanner) next() { s.advance(1) }

// advance returns the text that it passes over.
func (s *scanner) advance(n int) string {
	passed := s.rest()[:min(n, len(s.rest()))]
	s.pos += len(passed)
	s.line += strings.Count(passed, "\n")
	return passed
}

func (s *scanner) take(prefix string) bool {
	ok := strings.HasPrefix(s.rest(), prefix)
	if ok {
		s.advance(len(prefix))
	}
	return ok
}

// takeWord passes over a keyword and the space after it, in any case.
func (s *scanner) takeWord(word string) bool {
	n := len(word) + 1
	ok := len(s.rest()) > n && strings.EqualFold(s.rest()[:n], word+" ")
	if ok {
		s.advance(n)
	}
	return ok
}

// until returns the text before the mark, or all of it, and passes over both.
func (s *scanner) until(mark string) string {
	before, _, _ := strings.Cut(s.rest(), mark)
	s.advance(len(before) + len(mark))
	return before
}

func (s *scanner) while(accept func(byte) bool) string {
	n := 0
	for rest := s.rest(); n < len(rest) && accept(rest[n]); {
		n++
	}
	return s.advance(n)
}

// skipSpace passes over blanks, comments and continuations.
func (s *scanner) skipSpace() {
	for {
		switch {
		case s.take(" ") || s.take("\t") || s.take("\r") || s.take("`\n"):
		case s.take("<#"):
			s.until("#>")
		case s.peek() == '#':
			s.while(func(c byte) bool { return c != '\n' })
		default:
			return
		}
	}
}

func (s *scanner) skipLines() {
	for s.skipSpace(); s.take("\n"); {
		s.skipSpace()
	}
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// bareword reads unquoted text. A backtick in it only quotes, and so is dropped.
func (s *scanner) bareword() string {
	return strings.ReplaceAll(s.while(func(c byte) bool { return strings.IndexByte(" \t\r\n;|(){},'\"$>", c) < 0 }), "`", "")
}

// variable reads the name after a dollar sign, in lower case and less its scope.
func (s *scanner) variable() string {
	var name string
	if s.take("{") {
		name = s.while(func(c byte) bool { return isWordByte(c) || c == ':' })
		s.take("}")
	} else if name = s.while(isWordByte); len(s.rest()) > 1 && s.peek() == ':' && isWordByte(s.rest()[1]) {
		name += s.advance(1) + s.while(isWordByte)
	}
	return strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "script:"), "global:")
}

// assignee reads "$name =", "$name.field +=", "$name in" or "key =". If there
// is none, it reads nothing and the operator is empty.
func (s *scanner) assignee() (name, part, operator string) {
	const longestType = 64
	start := *s
	if s.peek() == '[' {
		s.advance(strings.IndexByte(s.rest()[:min(len(s.rest()), longestType)], '$') + 1)
		s.pos = max(s.pos-1, start.pos)
	}
	if s.take("$") {
		name = "$" + s.variable()
		part = s.while(func(c byte) bool { return isWordByte(c) || strings.IndexByte(`.[]'"`, c) >= 0 })
	} else {
		name = strings.ToLower(strings.Trim(s.while(func(c byte) bool { return isWordByte(c) || c == '\'' || c == '"' }), `'"`))
	}
	s.while(func(c byte) bool { return c == ' ' })
	switch {
	case name == "":
	case s.take("+=") || part != "" && s.take("="):
		return name, part, "+="
	case s.take("=") || name[0] == '$' && s.takeWord("in"):
		return name, part, "="
	}
	*s = start
	return "", "", ""
}
