// Package charset tells text from binary data, and decodes it.
package charset

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// sample is how much of a file's start decides what it is.
const sample = 4096

// Decode returns data as valid UTF-8 with LF line ends and no byte-order mark
// or NUL, or reports that it is binary.
func Decode(data string) (text string, ok bool) {
	text = strings.TrimPrefix(data, "\ufeff")
	if enc := guess(text); enc != nil {
		// The start is enough to tell an image. No encoding shrinks by more than half.
		if start, _ := enc.NewDecoder().String(text[:min(len(text), 2*sample+16)]); binary(start) {
			return "", false
		}
		text, _ = enc.NewDecoder().String(text) // these decoders replace what is invalid
	}
	if binary(text) {
		return "", false
	}
	// Shells drop NULs, so a word that one splits is still that word.
	text = strings.TrimLeft(strings.ReplaceAll(text, "\x00", ""), "\ufeff")
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n"), true
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), true
}

// guess returns the encoding of data, or nil if it needs no decoding.
func guess(data string) encoding.Encoding {
	head := data[:min(len(data), sample)]
	var zeros [2]int
	for i := range len(head) {
		if head[i] == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case strings.HasPrefix(head, "\xff\xfe") && wide(data), zeros[1] > len(head)*2/5 && zeros[0] == 0 && wide(data):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case strings.HasPrefix(head, "\xfe\xff") && wide(data), zeros[0] > len(head)*2/5 && zeros[1] == 0 && wide(data):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case utf8.ValidString(data):
		return nil
	case strings.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }):
		return unicode.UTF8 // with stray bytes
	}
	return charmap.Windows1252
}

// wide reports whether data is UTF-16 throughout. A mark alone proves nothing:
// put before a script, it would turn the commands into Chinese for us while a
// shell still ran them. Real UTF-16 has no phrase in bare lower-case ASCII.
func wide(data string) bool {
	const phrase = 10
	run, spaced := 0, false
	for i := range len(data) {
		if c := data[i]; (c < 'a' || c > 'z') && !strings.ContainsRune(" ./-|", rune(c)) {
			run, spaced = 0, false
		} else if run, spaced = run+1, spaced || c == ' '; spaced && run >= phrase {
			return false
		}
	}
	return true
}

// binary reports whether the start of text is dense with control characters.
// A script stays a script whatever is appended to it, since it still runs: so
// does anything that opens with a whole line of words, as no binary format does.
func binary(text string) bool {
	head := text[:min(len(text), sample)]
	line, _, whole := strings.Cut(head, "\n")
	if strings.HasPrefix(text, "#!") || whole && strings.Contains(line, " ") && !strings.HasPrefix(line, "%PDF-") &&
		!strings.ContainsFunc(line, func(r rune) bool { return r > '~' || r < '\t' }) {
		return false
	}
	controls := 0
	for i := range len(head) {
		if c := head[i]; c < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", rune(c)) {
			controls++
		}
	}
	return strings.HasPrefix(text, "%PDF-") && controls > 0 || controls > 2 && controls > len(head)/32
}
