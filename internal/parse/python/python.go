// Package python reads Python source, of any version 3, into a [ir.Program].
package python

import (
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// Read describes source without running it. It accepts any text: what is not
// Python is passed over, and the program is marked as partial.
func Read(source string) *ir.Program {
	if strings.Contains(source, "\r") {
		source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	}
	source = strings.TrimPrefix(source, "\uFEFF")
	var b ir.Builder
	p := &parser{Builder: &b, tokens: scan(&b, source)}
	p.tok = p.tokens[0]
	b.Partial = b.Partial || disguised(b.Comments)
	return ir.Evaluate(&b, p.block(-1), len(source), dialect{})
}

// disguised reports whether the source declares an encoding under which ASCII
// does not mean what it says, so that Python would see other code than we do.
func disguised(comments []ir.Literal) bool {
	for _, c := range comments {
		if c.Line > 2 {
			break
		}
		_, encoding, _ := strings.Cut(strings.ToLower(c.Text), "coding")
		encoding = strings.NewReplacer("-", "", "_", "", " ", "", "\t", "", ":", "", "=", "").Replace(encoding)
		for _, trick := range [...]string{"utf7", "u7", "unicode11utf7", "unicodeescape", "rawunicodeescape"} {
			if strings.HasPrefix(encoding, trick) {
				return true
			}
		}
	}
	return false
}
