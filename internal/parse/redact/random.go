package redact

import (
	"math"
	"slices"
	"strings"
)

// placeholders are too long to turn up in a real key by chance.
var placeholders = []string{
	"example", "sample", "placeholder", "changeme", "change-me", "replace", "redacted", "dummy", "insert",
	"your_", "your-", "yourkey", "yourapi", "yourtoken", "_here", "-here", "fake_", "fake-", "test_", "test-", "xxxxxx", "...",
	"123456", "abcdef", "a1b2c3", "abc123",
}

func isPlaceholder(value string) bool {
	value = strings.ToLower(value)
	return slices.ContainsFunc(placeholders, func(word string) bool { return strings.Contains(value, word) })
}

// isRandom reports whether a generator could have made the value. The bound is
// low enough for sixteen letters, or for hexadecimal.
func isRandom(value string) bool { return entropy(value) >= 2.8 && !isPlaceholder(value) }

// entropy is in bits a byte.
func entropy(s string) (bits float64) {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, n := range counts {
		if n > 0 {
			p := float64(n) / float64(len(s))
			bits -= p * math.Log2(p)
		}
	}
	return bits
}

// isWords reports whether a value is a name or a path: unlike a key, it seldom
// changes between digits, capitals and small letters.
func isWords(value string) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		if a, b := value[i-1], value[i]; isAlphanumeric(a) && isAlphanumeric(b) && (isDigit(a) != isDigit(b) || a >= 'a' && b < 'a') {
			changes++
		}
	}
	return changes*5 < len(value)
}
