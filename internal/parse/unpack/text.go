package unpack

import (
	"encoding/binary"
	"iter"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skilltest/skilltest/internal/parse/charset"
)

// sample is how much of some data's start decides whether it is text.
const sample = 96

// isText reports whether s is UTF-8 with no control characters, but for a
// character cut off at its end and one stray byte in 32.
func isText(s string) bool {
	allowed := len(s) / 32
	for i, c := range s {
		if c == utf8.RuneError && !utf8.FullRuneInString(s[i:]) {
			break
		}
		if c == utf8.RuneError || c == 0x7f || c < ' ' && (c < '\t' || c > '\r') {
			if allowed--; allowed < 0 {
				return false
			}
		}
	}
	return true
}

// withoutPadding returns decoded data as text if it is mostly letters with NULs
// between them, as in a PowerShell -EncodedCommand. It leaves all else alone.
func withoutPadding(data string) string {
	if head := data[:min(len(data), sample)]; len(head) < 8 || strings.Count(head, "\x00") < len(head)/2-1 {
		return data
	}
	if text, ok := charset.Text(data); ok && isText(text[:min(len(text), sample)]) {
		return text
	}
	return data
}

// A byteSet says which bytes belong.
type byteSet [256]bool

// setOf makes a set, when it is first needed, from pairs of first and last bytes.
func setOf(ranges string) func() *byteSet {
	return sync.OnceValue(func() *byteSet {
		var set byteSet
		for i := 0; i < len(ranges); i += 2 {
			for c := ranges[i]; c <= ranges[i+1]; c++ {
				set[c] = true
			}
		}
		return &set
	})
}

// next returns the first run of at least n of the set's bytes in s[from:], or
// an empty one. It probes for a run's end and searches backwards, so most bytes
// of ordinary text are never touched.
func (set *byteSet) next(s string, from, n int) (start, end int) {
	for start = from; start+n <= len(s); {
		gap := start + n - 1
		for gap >= start && set[s[gap]] {
			gap--
		}
		if gap < start {
			return start, set.skip(s, start+n)
		}
		start = gap + 1
	}
	return len(s), len(s)
}

// skip returns where the set's bytes stop, from an offset on.
func (set *byteSet) skip(s string, at int) int {
	for at < len(s) && set[s[at]] {
		at++
	}
	return at
}

var printable = setOf(" ~\t\n")

// Strings yields each run of at least n printable bytes in binary data.
func Strings(data string, n int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := printable().next(data, 0, n); start < end && yield(data[start:end]); {
			start, end = printable().next(data, end, n)
		}
	}
}

// Constants returns the ASCII strings of Python bytecode or a pickle. Both put
// a tag and a length before each, so a string is cut exactly.
func Constants(data string) (found []string) {
	const shortTags, longTags, shortest = "zZ\xfa\xda\x8cU", "aAut\xe1\xc1\xf5\xf4sX", 3
	end := 0 // of the printable run that was last measured
	for at := 0; at+5 < len(data); at++ {
		var start, size int
		switch {
		case strings.IndexByte(shortTags, data[at]) >= 0:
			start, size = at+2, int(data[at+1])
		case strings.IndexByte(longTags, data[at]) >= 0 && data[at+4] == 0:
			start, size = at+5, int(binary.LittleEndian.Uint32([]byte(data[at+1:at+5])))
		default:
			continue
		}
		if start >= end {
			end = printable().skip(data, start)
		}
		if size >= shortest && start+size <= end {
			found = append(found, data[start:start+size])
			at = start + size - 1
		}
	}
	return found
}
