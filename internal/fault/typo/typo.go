// Package typo finds the key, flag or value that a mistyped word was meant to be.
package typo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the work for a word that comes from a stranger's file.
const longest = 80

// Nearest returns the first of the choices that is most like word, ignoring
// case, and whether word may be a slip for it. With no choices it returns "".
func Nearest(word string, choices []string) (best string, slip bool) {
	if len(choices) == 0 {
		return "", false
	}
	word = strings.ToLower(fmt.Sprintf("%.*s", longest, word))
	distance := func(c string) int { return levenshtein.ComputeDistance(word, strings.ToLower(c)) }
	best = slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	return best, distance(best) <= max(len(best)/3, 2)
}

// Suggest returns " (did you mean CHOICE?)" to end an error's cause with, or ""
// if word is like none of the choices.
func Suggest(word string, choices []string) string {
	if best, slip := Nearest(word, choices); slip {
		return " (did you mean " + best + "?)"
	}
	return ""
}
