package python

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

type kind uint8

const (
	end      kind = iota
	newline       // starts a logical line; its text is the indentation
	name          // an identifier or a keyword
	number        // in decimal
	operator      // also brackets and punctuation
	text          // a string, or a literal part of an f-string, decoded
	openText      // starts an f-string: text tokens and expressions in braces follow
	closeText
)

type token struct {
	text string
	line int32
	kind kind
}

type scanner struct {
	*ir.Builder
	src    string
	pos    int
	line   int32
	tokens []token
}

// scan returns the tokens of src, the last of which is end.
func scan(b *ir.Builder, src string) []token {
	s := &scanner{Builder: b, src: src, line: 1, tokens: make([]token, 0, len(src)/6+4)}
	s.startLine()
	s.code(false)
	s.emit(end, "")
	return s.tokens
}

func (s *scanner) emit(k kind, text string) { s.tokens = append(s.tokens, token{text, s.line, k}) }

func (s *scanner) peek(ahead int) byte {
	if s.pos+ahead < len(s.src) {
		return s.src[s.pos+ahead]
	}
	return 0
}

// startLine emits a newline token, in place of that of a blank line before it.
func (s *scanner) startLine() {
	start := s.pos
	for c := s.peek(0); c == ' ' || c == '\t' || c == '\f'; c = s.peek(0) {
		if s.pos++; c == '\f' {
			start = s.pos
		}
	}
	if n := len(s.tokens); n > 0 && s.tokens[n-1].kind == newline {
		s.tokens = s.tokens[:n-1]
	}
	s.emit(newline, s.src[start:s.pos])
}

// code scans to the end of the source or, in a field of an f-string, to the
// "}", "!" or ":" that ends the expression.
func (s *scanner) code(field bool) {
	brackets := 0
	for s.pos < len(s.src) {
		c := s.src[s.pos]
		switch {
		case c == ' ' || c == '\t' || c == '\f':
			s.pos++
		case isLetter(c):
			s.word()
		case c == '\n':
			s.pos++
			s.line++
			if (brackets > 0 || field) && s.atStatement() {
				s.Partial, brackets = true, 0
				if field {
					return
				}
			}
			if brackets == 0 && !field {
				s.startLine()
			}
		case field && brackets == 0 && s.atFieldEnd():
			return
		default:
			brackets = max(0, brackets+s.symbol(c))
		}
	}
}

func (s *scanner) atFieldEnd() bool {
	c := s.peek(0)
	return c == '}' || c == ':' || c == '!' && s.peek(1) != '='
}

// atStatement reports whether the line starts with a word that cannot occur in
// brackets, which means that one was left open.
func (s *scanner) atStatement() bool {
	rest := strings.TrimLeft(s.src[s.pos:], " \t")
	i := 0
	for i < len(rest) && (isLetter(rest[i]) || isDigit(rest[i])) {
		i++
	}
	switch rest[:i] {
	case "def", "class", "import", "return", "while", "try", "except", "with", "elif", "raise":
		return true
	}
	return false
}

// symbol scans what is not a word or a space, and returns the change in the
// number of open brackets.
func (s *scanner) symbol(c byte) (opened int) {
	start := s.pos
	switch {
	case c == '#':
		comment, _, _ := strings.Cut(s.src[start:], "\n")
		s.pos += len(comment)
		s.Comments = append(s.Comments, ir.Literal{Text: strings.TrimSpace(comment[1:]), Line: int(s.line)})
	case c == '"' || c == '\'':
		s.quoted("")
	case c == '\\' && s.peek(1) == '\n':
		s.pos += 2
		s.line++
	case isDigit(c) || c == '.' && isDigit(s.peek(1)):
		s.number()
	default:
		s.pos += operatorLength(s.src[start:])
		s.emit(operator, s.src[start:s.pos])
	}
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

func operatorLength(s string) int {
	if len(s) < 2 {
		return 1
	}
	n := 1
	switch s[0] {
	case '*', '/', '<', '>':
		if s[1] == s[0] {
			n = 2
		}
	case '-':
		if s[1] == '>' {
			return 2
		}
	case '.':
		if strings.HasPrefix(s, "...") {
			return 3
		}
		return 1
	case '+', '%', '&', '|', '^', '@', '=', '!', ':':
	default:
		return 1
	}
	if n < len(s) && s[n] == '=' {
		n++
	}
	return n
}

// number stops before a keyword, since "1if x else 2" is valid.
func (s *scanner) number() {
	start, digits := s.pos, "0123456789_.jJ"
	if s.peek(0) == '0' && strings.IndexByte("xXoObB", s.peek(1)) >= 0 && !strings.HasPrefix(s.src[start:], "0or") {
		s.pos, digits = s.pos+2, "0123456789_abcdefABCDEF"
	}
	for {
		switch c, next := s.peek(0), s.peek(1); {
		case strings.IndexByte(digits, c) >= 0:
			s.pos++
		case c|0x20 == 'e' && (isDigit(next) || next == '-' || next == '+'):
			s.pos += 2
		default:
			s.emit(number, ir.Decimal(s.src[start:s.pos]))
			return
		}
	}
}

func (s *scanner) word() {
	start := s.pos
	var all byte
	for ; s.pos < len(s.src); s.pos++ {
		c := s.src[s.pos]
		if !isLetter(c) && !isDigit(c) {
			break
		}
		all |= c
	}
	word := s.src[start:s.pos]
	if c := s.peek(0); (c == '"' || c == '\'') && len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == "" {
		s.quoted(strings.ToLower(word))
		return
	}
	if all >= utf8.RuneSelf {
		word = norm.NFKC.String(word) // as Python does: a full-width "eval" is eval
	}
	s.emit(name, word)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
