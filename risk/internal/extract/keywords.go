package extract

import (
	"math/bits"
	"strings"
	"sync"
)

// keywords are up to 32 words, of two bytes or more, that one pass over a text finds.
// The pass looks at one pair of bytes in each stride, which no word fits between.
type keywords struct {
	words  []string
	stride int
	pairs  [1 << 10]uint32 // by hash, the words that have the pair in their first stride
}

func keywordsOf(words ...string) func() *keywords {
	return sync.OnceValue(func() *keywords {
		k := &keywords{words: words, stride: len(words[0]) - 1}
		for _, word := range words {
			k.stride = min(k.stride, len(word)-1)
		}
		for i, word := range words {
			for at := range k.stride {
				k.pairs[pairAt(word, at)] |= 1 << i
			}
		}
		return k
	})
}

func pairAt(text string, at int) uint { return (uint(text[at])<<5 ^ uint(text[at+1])) % (1 << 10) }

// occur reports whether the words are in text at least so many times in all.
func (k *keywords) occur(text string, times int) bool {
	for at := 0; at+1 < len(text); at += k.stride {
		for some := k.pairs[pairAt(text, at)]; some != 0; some &= some - 1 {
			word := k.words[bits.TrailingZeros32(some)]
			for start := max(0, at-k.stride+1); start <= at; start++ {
				if text[start] != word[0] || !strings.HasPrefix(text[start:], word) {
					continue
				}
				if times--; times == 0 {
					return true
				}
			}
		}
	}
	return false
}
