// Package python reads Python source, of any version 3, into a [ir.Program].
package python

import (
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/limit"
)

// Read describes source without running it. It accepts any text: what is not
// Python is passed over, and the program is marked as partial.
func Read(source string) *ir.Program { return ReadAmong(source, nil) }

// ReadAmong is like [Read], for a source that may load the given files.
func ReadAmong(source string, files ir.Files) *ir.Program {
	if strings.Contains(source, "\r") {
		source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	}
	source = strings.TrimPrefix(source, "\uFEFF")
	b := ir.Builder{Files: files}
	p := &parser{Builder: &b, tokens: scan(&b, source)}
	p.tok = p.tokens[0]
	if disguised(b.Comments) {
		b.Partial = true
		b.Limits.Reached(limit.Encodings)
	}
	return ir.Evaluate(&b, p.block(-1), len(source), dialect{})
}

var (
	// declaration is that of a source's encoding, as PEP 263 spells it.
	declaration = lazy.Regexp(`coding[:=][ \t]*([-\w.]+)`)
	// plainEncoding matches the encodings in which ASCII means what it says.
	plainEncoding = lazy.Regexp(`^(utf8|u8|(us)?ascii|latin|iso8859|(cp|windows)(125\d|437|85\d|866|874|93[26]|949|950)$|gb|big5|euc|s(hift)?jis|koi8|mac)`)
)

// disguised reports whether the source declares any other encoding, such as
// UTF-7 or EBCDIC, under which Python would see other code than we do.
func disguised(comments []ir.Literal) bool {
	for _, c := range comments {
		if c.Line > 2 {
			break
		}
		if m := declaration().FindStringSubmatch(c.Text); m != nil {
			return !plainEncoding().MatchString(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(m[1])))
		}
	}
	return false
}
