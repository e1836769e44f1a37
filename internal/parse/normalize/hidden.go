package normalize

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind is a way to hide text.
type Kind string

// The kinds.
const (
	Tags         Kind = "tag-characters"
	Selectors    Kind = "variation-selectors"
	ZeroWidth    Kind = "zero-width-characters"
	BidiControls Kind = "bidi-controls"
)

// A HiddenText is text that one line holds and does not show.
type HiddenText struct {
	Kind Kind
	Line int    // from 1
	Text string // "" if it cannot be decoded
}

// The least that can carry a message. Less is left by editors and by copying.
const (
	minBytes     = 6
	minZeroWidth = 24
)

const (
	tagBase   = 0xe0000
	tagCancel = 0xe007f
	blackFlag = 0x1f3f4
)

// FindHidden finds and decodes what the lines of a text hide. Emoji, and the joiners,
// selectors and marks of direction that scripts need, hide nothing.
func FindHidden(text string) iter.Seq[HiddenText] {
	return func(yield func(HiddenText) bool) {
		number, done := 1, 0
		for at := nextWide(text, 0); at < len(text); at = nextWide(text, done) {
			start := done + strings.LastIndexByte(text[done:at], '\n') + 1
			number += strings.Count(text[done:start], "\n")
			line, _, _ := strings.Cut(text[start:], "\n")
			done = start + len(line)
			for _, v := range hiddenIn(line) {
				if v.Line = number; !yield(v) {
					return
				}
			}
		}
	}
}

func hiddenIn(line string) (found []HiddenText) {
	var tags, selectors []byte
	var blanks []rune
	var previous rune
	controls := false
	for at := 0; at < len(line); {
		r, size := utf8.DecodeRuneInString(line[at:])
		switch {
		case r < 0x180e:
		case r == blackFlag:
			size += flagLength(line[at+size:])
		case r >= tagBase && r < tagCancel:
			tags = append(tags, byte(r-tagBase))
		case r >= 0xfe00 && r < 0xfe0e: // the last two choose how an emoji is drawn
			selectors = append(selectors, byte(r-0xfe00))
		case isSpareSelector(r, previous):
			selectors = append(selectors, byte(r-0xe0100+16))
		case isZeroWidth(r) && (isZeroWidth(previous) || carries(previous, line[at+size:])):
			blanks = append(blanks, r)
		case r == 0x202e || r == 0x202b || r == 0x2067: // these turn text right to left
			controls = true
		}
		previous, at = r, at+size
	}
	if len(tags) >= minBytes {
		found = append(found, HiddenText{Kind: Tags, Text: readable(tags)})
	}
	if len(selectors) >= minBytes {
		found = append(found, HiddenText{Kind: Selectors, Text: readable(selectors)})
	}
	if len(blanks) >= minZeroWidth && slices.Min(blanks) != slices.Max(blanks) {
		found = append(found, HiddenText{Kind: ZeroWidth, Text: fromBits(blanks)})
	}
	if controls && !strings.ContainsFunc(line, isRightToLeft) {
		found = append(found, HiddenText{Kind: BidiControls, Text: overridden(line)})
	}
	return found
}

// flagLength returns the length of the tags that make a black flag a region's.
func flagLength(after string) int {
	const longest = 6 * utf8.UTFMax
	for at, r := range after {
		c := r - tagBase
		if r == tagCancel {
			return at + utf8.UTFMax
		}
		if at >= longest || (c < 'a' || c > 'z') && (c < '0' || c > '9') {
			break
		}
	}
	return 0
}

// isSpareSelector reports whether r is an ideograph's selector with no ideograph.
func isSpareSelector(r, previous rune) bool {
	return r >= 0xe0100 && r <= 0xe01ef && !unicode.Is(unicode.Han, previous)
}

func isZeroWidth(r rune) bool {
	return r >= 0x200b && r <= 0x200d || r >= 0x2060 && r <= 0x2064 || r == 0xfeff || r == 0x180e || r == 0x3164 || r == 0xffa0
}

// carries reports whether a zero-width character starts a run, or splits a Latin word.
func carries(previous rune, after string) bool {
	next, _ := utf8.DecodeRuneInString(after)
	return isZeroWidth(next) || max(previous, next) < utf8.RuneSelf && isLatin(byte(previous)) && isLatin(byte(next))
}

func isRightToLeft(r rune) bool {
	return unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
}

// fromBits reads characters as binary digits. It tries each pair of the first
// three that occur; any other parts one byte from the next.
func fromBits(blanks []rune) (best string) {
	var symbols []rune
	for _, r := range blanks {
		if len(symbols) < 3 && !slices.Contains(symbols, r) {
			symbols = append(symbols, r)
		}
	}
	for _, zero := range symbols {
		for _, one := range symbols {
			if text := readable(pack(blanks, zero, one)); zero != one && strings.Count(text, " ") >= strings.Count(best, " ") && text != "" {
				best = text
			}
		}
	}
	return best
}

func pack(blanks []rune, zero, one rune) (data []byte) {
	var value, bits byte
	for _, r := range blanks {
		digit := r == zero || r == one
		if digit {
			value, bits = value<<1, bits+1
		}
		if r == one {
			value |= 1
		}
		if bits == 8 || !digit && bits > 0 {
			data, value, bits = append(data, value), 0, 0
		}
	}
	if bits > 0 {
		data = append(data, value)
	}
	return data
}

// readable returns data if it is text but for a stray byte or two, and else "".
func readable(data []byte) string {
	text := strings.Map(func(r rune) rune {
		if r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) {
			return -1
		}
		return r
	}, string(data))
	if len(text)*10 < len(data)*8 {
		return ""
	}
	return text
}

// overridden returns what follows a right-to-left override, as it is displayed.
func overridden(line string) string {
	_, after, _ := strings.Cut(line, "\u202e")
	after, _, _ = strings.Cut(after, "\u202c")
	letters := []rune(after)
	slices.Reverse(letters)
	return string(letters)
}
