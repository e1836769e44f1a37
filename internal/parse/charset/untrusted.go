package charset

import "strings"

// sniffLen is how much of a file's start decides whether it is binary.
const sniffLen = 4096

// Text returns a file of a skill as an agent or a shell would take it: decoded,
// with LF line ends and no NUL. It reports false for a binary file.
//
// The author may be hostile, so a few added bytes must neither make a script
// pass for binary nor change the words in it.
func Text(data string) (text string, ok bool) {
	if hasForgedMark(data) {
		data = data[2:]
	}
	if isBinary(Decode(data[:min(len(data), 2*sniffLen)])) {
		return "", false
	}
	// Shells drop NULs, so a word that one splits is still that word.
	text = strings.TrimLeft(strings.ReplaceAll(Decode(data), "\x00", ""), "\ufeff")
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n"), true
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), true
}

// hasForgedMark detects a known evasion: a UTF-16 byte-order mark before an
// ASCII script. A decoder shows the commands as Chinese, while a shell still
// runs them. Real UTF-16 has no phrase in bare lower-case ASCII.
func hasForgedMark(data string) bool {
	if !strings.HasPrefix(data, "\xff\xfe") && !strings.HasPrefix(data, "\xfe\xff") {
		return false
	}
	const minPhrase = 10
	run, spaced := 0, false
	for i := range len(data) {
		if c := data[i]; (c < 'a' || c > 'z') && !strings.ContainsRune(" ./-|", rune(c)) {
			run, spaced = 0, false
		} else if run, spaced = run+1, spaced || c == ' '; spaced && run >= minPhrase {
			return true
		}
	}
	return false
}

// isBinary reports whether the start of text is dense with control characters.
// A script stays a script whatever is appended to it, since it still runs: so
// does anything that opens with a whole line of words, as no binary format does.
// A NUL counts only after another control character, since
// one between letters hides nothing from a shell.
func isBinary(text string) bool {
	line, _, whole := strings.Cut(text[:min(len(text), sniffLen)], "\n")
	if strings.HasPrefix(text, "#!") || whole && strings.Contains(line, " ") && !strings.HasPrefix(line, "%PDF-") &&
		!strings.ContainsFunc(line, func(r rune) bool { return r > '~' || r < '\t' }) {
		return false
	}
	seen, controls, previous := 0, 0, ' '
	for _, r := range text {
		if r < ' ' && (r != 0 || previous < ' ' && !isSpacing(previous)) && !isSpacing(r) {
			controls++
		}
		if previous, seen = r, seen+1; seen == sniffLen {
			break
		}
	}
	return strings.HasPrefix(text, "%PDF-") && controls > 0 || controls > 2 && controls > seen/32
}

// isSpacing reports whether r is a control character that text has: white space or ESC.
func isSpacing(r rune) bool { return '\t' <= r && r <= '\r' || r == '\x1b' }
