// Package lazy keeps work out of the program's start, which every stage of a
// sandbox pays for again.
package lazy

import (
	"regexp"
	"sync"
)

// A Pattern returns its regular expression, which the first call compiles.
type Pattern func() *regexp.Regexp

// Regexp returns the Pattern of a constant expression. If that is malformed,
// the Pattern panics.
func Regexp(expression string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
