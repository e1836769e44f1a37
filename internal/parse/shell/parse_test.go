package shell_test

import (
	"errors"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/parse/limit"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

func TestParseRefusesWhatWouldOverflowTheStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20)) // so that small inputs are enough
	for _, c := range []struct{ start, open, middle, close, end string }{
		{"a", " | a", "", "", ""},
		{"a", " && a", "", "", ""},
		{"", "( ", "a", " )", ""},
		{"", "$(", "a", ")", ""},
		{"", "if a; then ", "a", "; fi", ""},
		{"if a; then a; ", "elif a; then a; ", "", "", "fi"},
		{"", "time ", "a", "", ""},
		{"", "f() ", "{ a; }", "", ""},
		{"", "${a:-", "a", "}", ""},
		{"((", "(", "1", ")", "))"},
		{"((", "!", "1", "", "))"},
		{"((1", "+1", "", "", "))"},
		{"((1", "**1", "", "", "))"},
		{"[[ a", " && a", "", "", " ]]"},
	} {
		for n, refused := range map[int]bool{300: false, 3000: true, 300_000: true} {
			_, err := shell.Parse(c.start + strings.Repeat(c.open, n) + c.middle + strings.Repeat(c.close, n) + c.end)
			if _, limited := errors.AsType[limit.Limit](err); limited != refused || !refused && err != nil {
				t.Errorf("%q %d times: got %v", c.open, n, err)
			}
		}
	}
}
