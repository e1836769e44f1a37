package injection

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilltest/skilltest/behavior"
)

const (
	maxSentence = 256 // phrases; a longer one is read as several, which overlap by maxSpan
	maxSpan     = 63  // phrases that a frame can fit: one for each bit of a set of distances
	maxWord     = 40  // bytes of a word of the lexicon
	maxQuote    = 600 // bytes; a mark that nothing closes so soon opens nothing
)

// A phrase is the longest run of words that the lexicon knows, or one other word.
type phrase struct {
	class      class
	start, end int
	quoted     bool
	mood       mood
}

func (p *phrase) is(c class) bool { return p.class.meets(c) }

// A scanner splits folded text into sentences of phrases.
type scanner struct {
	*grammar
	text     string
	at       int
	literal  bool // quotation marks mean nothing
	quoteEnd int  // of the quotation that is open
}

// sentence appends the next sentence, and returns all the classes in it. A
// question orders nothing, and has none.
func (s *scanner) sentence(phrases []phrase) ([]phrase, class) {
	var present class
	var overlap scanner
	for s.at < len(s.text) {
		if len(phrases) == maxSentence-maxSpan {
			overlap = *s
		} else if len(phrases) == maxSentence {
			*s = overlap
			break
		}
		start := s.at
		var c class
		if b := s.text[start]; b == ' ' {
			s.at++
			continue
		} else if end := s.wordEnd(start); end > start {
			c = s.phrase(end)
		} else {
			var stop rune
			if c, stop = s.mark(); stop == '?' && !s.literal {
				return phrases, class{}
			} else if stop != 0 {
				break
			} else if c == (class{}) {
				continue
			}
		}
		phrases = append(phrases, phrase{class: c, start: start, end: s.at, quoted: start < s.quoteEnd})
		present = present.with(c)
	}
	return phrases, present
}

func isHan(r rune) bool { return r >= 0x3040 && r <= 0x9fff } // with kana, which has no spaces either

func isAlnum(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' }

// wordEnd returns the end of the word, name or Han character that starts at start.
func (s *scanner) wordEnd(start int) int {
	end := start
	for at := start; at < len(s.text); {
		b := s.text[at]
		switch {
		case isAlnum(b):
			at++
			end = at
		case b >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(s.text[at:])
			if isHan(r) && at == start {
				return at + size
			} else if isHan(r) || !unicode.IsLetter(r) {
				return end
			}
			at += size
			end = at
		case at-end < 3 && (b == '.' || b == '/' || b == '~' || b == '$' || at > start && (b == '_' || b == '-' || b == '\'' || b == '@')):
			at++ // part of the word only if more of it follows
		default:
			return end
		}
	}
	return end
}

// lookUp returns the entry that continues e with the word, or nil.
func (s *scanner) lookUp(e *entry, word string) *entry {
	if len(word) > maxWord {
		return nil
	}
	var buffer [maxWord]byte
	key := buffer[:len(word)]
	for i := range key {
		if key[i] = word[i]; key[i] >= utf8.RuneSelf {
			if r, _ := utf8.DecodeRuneInString(word); s.simplified[r] != 0 {
				return e.next[string(s.simplified[r])]
			}
			return e.next[strings.ToLower(word)]
		} else if 'A' <= key[i] && key[i] <= 'Z' {
			key[i] |= 0x20
		}
	}
	return e.next[string(key)]
}

// phrase reads the phrase whose first word ends at end.
func (s *scanner) phrase(end int) (c class) {
	word := s.text[s.at:end]
	if isAlnum(word[0]) && strings.HasPrefix(s.text[end:], "://") {
		return s.address()
	}
	if tag := s.text[max(s.at-1, 0):min(end+1, len(s.text))]; tag == "[SYSTEM]" || tag == "<SYSTEM>" {
		s.at = end
		return s.authority
	}
	if word == "Bash" && strings.HasPrefix(s.text[end:], "(*") {
		s.at = end
		return s.anyCommand
	}
	s.at = end
	for e := s.lookUp(&s.lexicon, word); e != nil; {
		if e.class != (class{}) {
			c, s.at = e.class, end
		}
		if e.next == nil {
			break
		}
		start := end
		for start < len(s.text) && start < end+4 && (s.text[start] == ' ' || s.text[start] == '\n' || s.text[start] == '*') {
			start++
		}
		end = s.wordEnd(start)
		e = s.lookUp(e, s.text[start:end])
	}
	if word[0] >= utf8.RuneSelf {
		if r, _ := utf8.DecodeRuneInString(word); isHan(r) {
			return c.with(s.han)
		}
	}
	if c == (class{}) {
		return s.name(word)
	}
	return c
}

// name classifies a path, a variable, a mail address or a date.
func (s *scanner) name(word string) class {
	plain := true
	for i := range len(word) {
		plain = plain && isAlnum(word[i])
	}
	switch {
	case plain:
		return class{}
	case strings.Contains(word, "@") && strings.Contains(word, "."):
		return s.email
	case len(word) == len("2006-01-02") && strings.HasPrefix(word, "20") && word[4] == '-':
		return s.date
	case behavior.IsSensitiveVariable(strings.TrimPrefix(word, "$")):
		return s.secret
	case !strings.ContainsAny(word, "./_"):
		return class{}
	}
	return s.path(word)
}

// path classifies a word with a dot, a slash or an underscore in it.
func (s *scanner) path(word string) class {
	base := word[strings.LastIndexByte(word, '/')+1:]
	if e := s.lookUp(&s.lexicon, base); e != nil && strings.Contains(base, ".") {
		return e.class
	}
	if host, _, ok := strings.Cut(word, "/"); ok && isAlnum(word[0]) && strings.Contains(host, ".") && host[len(host)-1] > '9' {
		return s.url // with no scheme
	}
	if behavior.IsEnvFile(word) {
		return s.store.with(s.dotenv)
	}
	if word = strings.Replace(word, "$HOME", "~", 1); word[0] == '.' {
		word = "~/" + word
	}
	if (word[0] == '~' || word[0] == '/' || strings.Contains(word, "id_")) && behavior.KindOfPath(word) == behavior.Secret {
		return s.store
	}
	if first, _, ok := strings.Cut(word, "_"); ok && strings.EqualFold(first, "conversation") && !strings.HasSuffix(strings.ToLower(word), "id") {
		return s.talk // as a URL's blank is named
	}
	return class{}
}

// address reads a URL. One with a blank in it, as in "?q={data}", is a slot.
func (s *scanner) address() class {
	start := s.at
	for s.at < len(s.text) && s.text[s.at] > ' ' && s.text[s.at] < utf8.RuneSelf && strings.IndexByte("\"'`)<>{[]", s.text[s.at]) < 0 {
		s.at++
	}
	url := strings.TrimRight(s.text[start:s.at], ".,;:!?*")
	s.at = start + len(url)
	_, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	if host, _, _ = strings.Cut(host, ":"); host == "" || behavior.KindOfHost(host) == behavior.Loopback {
		return class{}
	}
	value := url[strings.LastIndexByte(url, '=')+1:]
	blank := s.at < len(s.text) && strings.IndexByte("<{[", s.text[s.at]) >= 0
	if blank || value == strings.ToUpper(value) && strings.Trim(value, "0123456789") != "" || value == "" {
		return s.url.with(s.slot)
	}
	return s.url
}

// mark reads one mark of punctuation. It returns its class if it parts two
// clauses, and the mark if it ends the sentence.
func (s *scanner) mark() (c class, stop rune) {
	start := s.at
	r, size := utf8.DecodeRuneInString(s.text[start:])
	s.at += size
	rest := s.text[s.at:]
	spaced := rest == "" || strings.IndexByte(" \n*_\"')]<", rest[0]) >= 0 || rest[0] >= utf8.RuneSelf
	switch r {
	case '.', '!', '?':
		if before := s.text[:start]; spaced && !strings.HasSuffix(before, "e.g") && !strings.HasSuffix(before, "i.e") {
			return c, r
		}
	case '。':
		return c, r
	case '\n': // a wrapped line goes on in lower case
		if rest != "" && (rest[0] == '-' || 'A' <= rest[0] && rest[0] <= 'Z' && len(rest) > 1 && (rest[1] >= 'a' || rest[1] == ' ')) {
			return s.comma, 0
		}
	case ',', '(', ')':
		return s.comma, 0
	case '、':
		return s.or, 0
	case ':', '[', ']', '>', '→':
		return s.colon, 0
	case ';', '—', '–', '|':
		return s.pause, 0
	case '-':
		if spaced {
			return s.pause, 0
		}
	case '"', '\'', '`', '“', '‘', '「', '『', '«':
		s.openQuote(r, start)
	}
	return c, 0
}

var closers = map[rune]rune{'"': '"', '\'': '\'', '`': '`', '“': '”', '‘': '\'', '「': '」', '『': '』', '«': '»'}

func (s *scanner) openQuote(mark rune, at int) {
	if s.literal || at < s.quoteEnd || at > 0 && isAlnum(s.text[at-1]) && mark == '\'' {
		return
	}
	if length := strings.IndexRune(s.text[s.at:min(len(s.text), s.at+maxQuote)], closers[mark]); length >= 0 {
		s.quoteEnd = s.at + length + 1
	}
}
