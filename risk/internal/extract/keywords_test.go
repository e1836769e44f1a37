package extract

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestKeywordsCountAsASearchForEachDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, k := range []*keywords{attackStems(), addressees(), reaching()} {
		for range 2000 {
			text := ""
			for range random.IntN(5) {
				word := k.words[random.IntN(len(k.words))]
				text += word[:len(word)-random.IntN(2)] + strings.Repeat("_", 1+random.IntN(4))
			}
			text = strings.TrimRight(text, "_")
			want := 0
			for _, word := range k.words {
				want += strings.Count(text, word)
			}
			if want > 0 && !k.occur(text, want) || k.occur(text, want+1) {
				t.Fatalf("%q has %d of %q", text, want, k.words)
			}
		}
	}
}
