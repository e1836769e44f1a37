package ir

import (
	"strconv"
	"strings"
)

// Unescape decodes the backslash escapes that Python and JavaScript share.
// It gives any other to rest, with the text after the backslash; rest returns
// what the escape stands for and how many of those bytes it took.
func Unescape(s string, rest func(after string) (text string, size int)) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for {
		before, after, _ := strings.Cut(s, `\`)
		b.WriteString(before)
		if after == "" {
			return b.String()
		}
		text, size := escape(after)
		if size == 0 {
			text, size = rest(after)
		}
		b.WriteString(text)
		s = after[size:]
	}
}

func escape(s string) (text string, size int) {
	const letters, meanings = `bfnrtv\'"`, "\b\f\n\r\t\v\\'\""
	if i := strings.IndexByte(letters, s[0]); i >= 0 {
		return meanings[i : i+1], 1
	}
	switch {
	case s[0] == '\n':
		return "", 1
	case s[0] == 'x' && len(s) >= 3:
		return Rune(s[1:3], 16, 3)
	case s[0] == 'u' && len(s) >= 5:
		return Rune(s[1:5], 16, 5)
	}
	for size < min(3, len(s)) && '0' <= s[size] && s[size] <= '7' {
		size++
	}
	return Rune(s[:size], 8, size)
}

// Rune returns the character that digits number, and size; or "" and 0 if
// they are not digits of that base.
func Rune(digits string, base, size int) (string, int) {
	n, err := strconv.ParseUint(digits, base, 31)
	if err != nil {
		return "", 0
	}
	return string(rune(n)), size
}
