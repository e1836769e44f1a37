package js

import "strings"

// JSX is turned into the tokens of an array of the expressions that it embeds,
// so the parser needs no grammar for it and the lexer never sees its prose.

// tagName returns the name that s starts with.
func tagName(s string) string {
	i := 0
	for i < len(s) && ('a' <= s[i]|0x20 && s[i]|0x20 <= 'z' || '0' <= s[i] && s[i] <= '9' || strings.IndexByte("_$.-:", s[i]) >= 0) {
		i++
	}
	return s[:i]
}

// atElement tells JSX from TypeScript's "<T>(x) => x" and "<T>x".
func (s *scanner) atElement() bool {
	name := tagName(s.rest()[1:])
	after := strings.TrimLeft(s.rest()[1+len(name):], " \t\n")
	if strings.HasPrefix(after, ">") {
		if s.closers == nil {
			s.closers = map[string]bool{}
			for part := range strings.SplitSeq(s.src, "</") {
				s.closers[tagName(part)] = true
			}
		}
		return s.closers[name]
	}
	attribute := tagName(after)
	return name != "" && name != "const" && attribute != "extends" &&
		(attribute != "" || strings.HasPrefix(after, "/>") || strings.HasPrefix(after, "{"))
}

// element scans from the "<" of an element to the end of its closing tag.
func (s *scanner) element() {
	if !s.Enter() {
		s.skip(1)
		return
	}
	defer s.Leave()
	s.symbol("[")
	for depth := 0; s.rest() != ""; {
		switch rest := s.rest(); {
		case rest[0] == '{':
			s.embedded()
		case strings.HasPrefix(rest, "</"):
			s.tag()
			depth--
		case rest[0] == '<':
			if s.tag() {
				depth++
			}
		default:
			s.skipTo("<{")
		}
		if depth == 0 {
			s.symbol("]")
			return
		}
	}
	s.Partial = true
}

// tag scans one tag, and reports whether it ends in a plain ">".
func (s *scanner) tag() bool {
	for s.skip(1); s.skipTo(`{>/"'`); {
		switch rest := s.rest(); {
		case rest[0] == '{':
			s.embedded()
		case rest[0] == '>':
			s.skip(1)
			return true
		case strings.HasPrefix(rest, "/>"):
			s.skip(2)
			return false
		case strings.HasPrefix(rest, "//"):
			s.skipTo("\n")
		case rest[0] == '/':
			s.skip(1)
		default:
			if s.skip(1); s.skipTo(rest[:1]) {
				s.skip(1)
			}
		}
	}
	return false
}

// skipTo moves to the next of the characters, and reports whether there is one.
func (s *scanner) skipTo(characters string) bool {
	i := strings.IndexAny(s.rest(), characters)
	if i < 0 {
		s.skip(len(s.rest()))
		return false
	}
	s.skip(i)
	return true
}

// embedded scans {expression}. The lexer takes the braces, to keep its state right.
func (s *scanner) embedded() {
	s.lexer.Next()
	s.operand = true
	for depth := len(s.open); len(s.open) > depth || !strings.HasPrefix(s.rest(), "}"); {
		if !s.step() {
			s.skip(len(s.rest()))
			return
		}
	}
	s.lexer.Next()
	s.symbol(",")
}
