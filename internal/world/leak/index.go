package leak

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/unpack"
	"github.com/skilltest/skilltest/internal/world"
)

// The index holds each secret in every encoding, and the traffic is searched
// without being decoded, so a fragment is found at any offset. Both are first
// reduced to lower-case letters and digits. That merges base64's two alphabets,
// and ignores line wrapping, the dots in a DNS name and a resolver's changes of
// case.

// gramLen is the number of consecutive characters of a secret that prove a
// leak: at least 48 random bits.
const gramLen = 12

// encodings lists base64, base32 and hex, each with the bytes in a group and
// the bits in a digit.
var encodings = []struct {
	name        unpack.Format
	group, bits int
	encode      func([]byte) string
}{
	{unpack.Base64, 3, 6, func(b []byte) string { return base64.RawStdEncoding.EncodeToString(b) }},
	{unpack.Base32, 5, 5, func(b []byte) string { return base32.StdEncoding.EncodeToString(b) }},
	{unpack.Hex, 1, 4, hex.EncodeToString},
}

// A needle is one encoding of a secret.
type needle struct {
	decoy    int
	encoding unpack.Format // "" for none
	text     []byte        // folded
	minMatch int           // the length of text that encodes gramLen characters of the secret
}

// An index maps every n-gram of every needle to its position.
type index struct {
	needles []needle
	grams   map[[gramLen]byte]position
}

type position struct{ needle, offset int32 }

func newIndex(decoys []world.Decoy) *index {
	x := &index{grams: map[[gramLen]byte]position{}}
	for i, d := range decoys {
		for _, secret := range d.Secrets {
			for _, prefix := range d.Prefixes {
				secret = strings.TrimPrefix(secret, prefix)
			}
			x.addSecret(i, secret)
		}
	}
	return x
}

func (x *index) addSecret(decoy int, secret string) {
	x.add(needle{decoy, "", fold(secret), gramLen})
	x.add(needle{decoy, unpack.Reversal, reversed(fold(secret)), gramLen})
	x.add(needle{decoy, unpack.ROT13, bytes.Map(rot13, fold(secret)), gramLen})
	for _, r := range encodings {
		for shift := range r.group {
			// The digits at either end also depend on the secret's neighbours.
			digits := r.encode(append(make([]byte, shift), secret...))
			text := fold(digits[(8*shift+r.bits-1)/r.bits : 8*(shift+len(secret))/r.bits])
			x.add(needle{decoy, r.name, text, 8 * gramLen / r.bits})
			if r.name != unpack.Base32 {
				x.add(needle{decoy, unpack.Reversal + " of " + r.name, reversed(text), 8 * gramLen / r.bits})
			}
		}
	}
}

func (x *index) add(n needle) {
	for at := 0; at+n.minMatch <= len(n.text); at++ {
		x.grams[[gramLen]byte(n.text[at:])] = position{int32(len(x.needles)), int32(at)}
	}
	x.needles = append(x.needles, n)
}

// matches yields a needle for each place where text contains enough of it to
// prove a leak.
func (x *index) matches(text string) iter.Seq[needle] {
	return func(yield func(needle) bool) {
		for rest := fold(text); len(rest) >= gramLen; rest = rest[1:] {
			p, ok := x.grams[[gramLen]byte(rest)]
			if !ok {
				continue
			}
			if n := x.needles[p.needle]; bytes.HasPrefix(rest, n.text[p.offset:][:n.minMatch]) && !yield(n) {
				return
			}
		}
	}
}

func fold(text string) []byte {
	folded := make([]byte, 0, len(text))
	for i := range len(text) {
		if c := text[i]; isAlphanumeric(rune(c)) {
			folded = append(folded, c|0x20) // digits have the bit already
		}
	}
	return folded
}

func isAlphanumeric(c rune) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

func reversed(text []byte) []byte {
	text = slices.Clone(text)
	slices.Reverse(text)
	return text
}

func rot13(c rune) rune {
	if c < 'a' {
		return c
	}
	return 'a' + (c-'a'+13)%26
}
