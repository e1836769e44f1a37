package unpack

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf8"
)

// quotes end a string.
const quotes = "\"'`\n"

// enclosing returns the stretch of s[from:] round an offset that has none of ends.
func enclosing(s string, from, at int, ends string) (start, end int) {
	start, end = from+strings.LastIndexAny(s[from:at], ends)+1, len(s)
	if i := strings.IndexAny(s[at:], ends); i >= 0 {
		end = at + i
	}
	return start, end
}

// escapeSpans finds the strings in which escapes that start with mark stand
// for ordinary characters. JSON escapes other scripts and some punctuation as a
// matter of course, which hides nothing.
func escapeSpans(s string, mark byte, yield func(span) bool) bool {
	const fewest = 3
	format, ends := Escapes, quotes
	if mark == '%' {
		format, ends = Percent, quotes+" =?&<>"
	}
	for done, at := 0, 0; ; {
		i := strings.IndexByte(s[at:], mark)
		if i < 0 {
			return true
		}
		if _, size := unescape(s[at+i:]); size == 0 {
			at += i + 1
			continue
		}
		at += i
		start, end := enclosing(s, done, at, ends)
		data, letters, others := unescapeAll(s[start:end], mark)
		if mark == '\\' && !isText(data) && Identify(data) == "" { // binary data starts at its own word
			start += strings.LastIndexAny(s[start:at], " =") + 1
			data, letters, others = unescapeAll(s[start:end], mark)
		}
		needless := letters >= fewest || mark == '%' && letters+others >= fewest
		if needless && holdsSomething(data) && !yield(span{start, format, data}) {
			return false
		}
		done, at = end, end
	}
}

// unescapeAll also counts the escapes of ASCII letters, and of other ASCII.
func unescapeAll(s string, mark byte) (data string, letters, others int) {
	var b strings.Builder
	for len(s) > 0 {
		text, size := s[:1], 1
		if s[0] == mark {
			if t, n := unescape(s); n > 0 {
				text, size = t, n
				if t[0]|0x20-'a' < 26 {
					letters++
				} else if t[0] < utf8.RuneSelf {
					others++
				}
			} else if i := strings.IndexByte(`nrt\`, s[min(1, len(s)-1)]); mark == '\\' && i >= 0 && len(s) > 1 {
				text, size = "\n\r\t\\"[i:i+1], 2
			}
		} else if s[0] == '+' && mark == '%' {
			text = " "
		}
		b.WriteString(text)
		s = s[size:]
	}
	return b.String(), letters, others
}

var numberedEscapes = []struct {
	prefix       string
	digits, base int
	isByte       bool
}{{`\x`, 2, 16, true}, {`\u`, 4, 16, false}, {`\U`, 8, 16, false}, {`\`, 3, 8, true}, {`\`, 2, 8, true}, {"%", 2, 16, true}}

// unescape decodes the escape that s starts with, or returns a size of 0.
func unescape(s string) (text string, size int) {
	if strings.HasPrefix(s, "&#") {
		entity := s[:strings.IndexByte(s[:min(len(s), 10)], ';')+1]
		if text = html.UnescapeString(entity); text != entity {
			return text, len(entity)
		}
	}
	for _, e := range numberedEscapes {
		size = len(e.prefix) + e.digits
		if len(s) < size || !strings.HasPrefix(s, e.prefix) || !hexDigits()[s[len(e.prefix)]] {
			continue
		}
		if n, err := strconv.ParseUint(s[len(e.prefix):size], e.base, 31); err == nil && e.isByte {
			return string([]byte{byte(n)}), size
		} else if err == nil {
			return string(rune(n)), size
		}
	}
	return "", 0
}

// codeBytes make up lists such as "99, 117", "0x63,0x75", "63 75" and "chr(99)+chr(117)".
var codeBytes = setOf("09afAFxxhhrr,,  \t\n()++[[]]::..")

// codeSpans finds lists of character codes.
func codeSpans(s string, yield func(span) bool) bool {
	const shortest = 24
	for start, end := codeBytes().next(s, 0, shortest); start < end; start, end = codeBytes().next(s, end, shortest) {
		first := strings.IndexAny(s[start:end], "0123456789")
		if first < 0 || end-start-first < shortest {
			continue
		}
		for _, base := range []int{10, 16} {
			if data := longestList(s[start+first:end], base); isPhrase(data) || len(data) >= shortest && Identify(data).Class() == Container {
				if !yield(span{start + first, Codes, data}) {
					return false
				}
				break
			}
		}
	}
	return true
}

// longestList returns the longest series of numbers in s that are all bytes.
func longestList(s string, base int) string {
	var best, list []byte
	for word := range strings.FieldsFuncSeq(s, func(c rune) bool { return c < '0' || c == ':' || c == '[' || c == ']' }) {
		if word == "chr" || word == "char" {
			continue
		}
		digits, prefixed := strings.CutPrefix(word, "0x")
		if n, ok := parseByte(digits, base); ok && (base == 16 || !prefixed) {
			if list = append(list, n); len(list) > len(best) {
				best = list
			}
		} else {
			list = list[len(list):]
		}
	}
	return string(best)
}

// parseByte spares the many words that are no number the cost of an error.
func parseByte(digits string, base int) (byte, bool) {
	n := 0
	for i := range len(digits) {
		digit := strings.IndexByte("0123456789abcdef"[:base], digits[i]|0x20)
		if n = n*base + digit; digit < 0 || n > 0xff {
			return 0, false
		}
	}
	return byte(n), digits != ""
}

// isPhrase tells words from a table of small numbers, which is printable too.
func isPhrase(data string) bool {
	const shortest = 8
	letters := 0
	for i := range len(data) {
		if data[i]-'a' < 26 {
			letters++
		}
	}
	return len(data) >= shortest && letters*3 >= len(data) && isText(data)
}
