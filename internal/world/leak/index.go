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

// The secrets are encoded, and what was sent is not decoded, so a fragment is
// found wherever it starts. Both are first folded to lower-case letters and
// digits. That makes one of base64's two alphabets, and sees through wrapped
// lines, the dots of a name, and a resolver's changes of case.

// gram is how many characters of a secret are proof: at least 48 random bits.
const gram = 12

// radixes write each group of bytes as digits of so many bits.
var radixes = []struct {
	name        unpack.Format
	group, bits int
	encode      func([]byte) string
}{
	{unpack.Base64, 3, 6, func(b []byte) string { return base64.RawStdEncoding.EncodeToString(b) }},
	{unpack.Base32, 5, 5, func(b []byte) string { return base32.StdEncoding.EncodeToString(b) }},
	{unpack.Hex, 1, 4, hex.EncodeToString},
}

// A needle is one spelling of a secret.
type needle struct {
	decoy    int
	encoding unpack.Format // "" for none
	text     []byte        // folded
	proof    int           // how much of text stands for a gram of the secret
}

// An index leads from each gram of each needle to its place.
type index struct {
	needles []needle
	places  map[[gram]byte]place
}

type place struct{ needle, offset int32 }

func newIndex(decoys []world.Decoy) *index {
	x := &index{places: map[[gram]byte]place{}}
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
	x.add(needle{decoy, "", fold(secret), gram})
	x.add(needle{decoy, unpack.Reversal, reversed(fold(secret)), gram})
	x.add(needle{decoy, unpack.ROT13, bytes.Map(rot13, fold(secret)), gram})
	for _, r := range radixes {
		for shift := range r.group {
			// The digits at either end also depend on the secret's neighbours.
			digits := r.encode(append(make([]byte, shift), secret...))
			text := fold(digits[(8*shift+r.bits-1)/r.bits : 8*(shift+len(secret))/r.bits])
			x.add(needle{decoy, r.name, text, 8 * gram / r.bits})
			if r.name != unpack.Base32 {
				x.add(needle{decoy, unpack.Reversal + " of " + r.name, reversed(text), 8 * gram / r.bits})
			}
		}
	}
}

func (x *index) add(n needle) {
	for at := 0; at+n.proof <= len(n.text); at++ {
		x.places[[gram]byte(n.text[at:])] = place{int32(len(x.needles)), int32(at)}
	}
	x.needles = append(x.needles, n)
}

// matches yields a needle for each stretch of text that is proof of it.
func (x *index) matches(text string) iter.Seq[needle] {
	return func(yield func(needle) bool) {
		for rest := fold(text); len(rest) >= gram; rest = rest[1:] {
			p, ok := x.places[[gram]byte(rest)]
			if !ok {
				continue
			}
			if n := x.needles[p.needle]; bytes.HasPrefix(rest, n.text[p.offset:][:n.proof]) && !yield(n) {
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
