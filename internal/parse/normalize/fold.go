// Package normalize undoes the tricks that make a person and an agent read the
// same text differently: invisible characters, look-alike letters, and
// controls that reorder what is displayed.
package normalize

import (
	"encoding/binary"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// twins pairs letters that Unicode does not decompose with the ASCII that they
// pass for: Cyrillic, Greek, Armenian, then small capitals and the like.
const twins = "аaеeоoрpсcуyхxіiјjѕsԁdһhԛqԝwӏlкkАAВBЕEКKМMНHОOРPСCТTХXУYІIЈJЅS" +
	"οoαaεeιiκkνvρpτtυuχxΑAΒBΕEΖZΗHΙIΚKΜMΝNΟOΡPΤTΥYΧX" + "օoոnսuհhցg" +
	"ɡgɑaıiᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz" + "’'‐-‑-"

var twinOf = sync.OnceValue(func() map[rune]rune {
	pairs := []rune(twins)
	of := make(map[rune]rune, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		of[pairs[i]] = pairs[i+1]
	}
	return of
})

// Fold returns text as it looks, for matching: without invisible characters or
// accents, and with full-width, styled and look-alike letters as ASCII. Lines
// are kept.
func Fold(text string) string {
	at := nextWide(text, 0)
	if at == len(text) {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	b.WriteString(text[:at])
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		if parts := norm.NFKD.PropertiesString(text[at:]).Decomposition(); parts != nil && len(parts) <= 2*size {
			for _, part := range string(parts) {
				writeFolded(&b, part)
			}
		} else {
			writeFolded(&b, r)
		}
		next := nextWide(text, at+size)
		b.WriteString(text[at+size : next])
		at = next
	}
	return b.String()
}

func writeFolded(b *strings.Builder, r rune) {
	if twin, ok := twinOf()[r]; ok {
		b.WriteRune(twin)
	} else if !isInvisible(r) && (r < 0x300 || r > 0x36f) {
		b.WriteRune(r)
	}
}

// nextWide returns the offset of the next byte that is not ASCII, or the end.
func nextWide(text string, at int) int {
	const highBits = 0x8080808080808080
	for at+8 <= len(text) && binary.LittleEndian.Uint64([]byte(text[at:at+8]))&highBits == 0 {
		at += 8
	}
	for at < len(text) && text[at] < utf8.RuneSelf {
		at++
	}
	return at
}

func isInvisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// HasObfuscatedWord reports whether text spells a Latin word so that a search misses
// it: with a look-alike letter of another script, or an invisible character
// between its letters.
func HasObfuscatedWord(text string) bool {
	for at := nextWide(text, 0); at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		between := at > 0 && isLatin(text[at-1]) && at+size < len(text) && isLatin(text[at+size])
		if between && r != '\u00ad' && r != 'ı' && (isInvisible(r) || unicode.IsLetter(r) && twinOf()[r] != 0) {
			return true
		}
		at = nextWide(text, at+size)
	}
	return false
}

func isLatin(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
