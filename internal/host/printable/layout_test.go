package printable

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestWidth(t *testing.T) {
	for s, want := range map[string]int{"notes": 5, "笔记": 4, "ノート": 6, "e\u0301": 1, "a → b": 5, "🙂": 2} {
		if got := Width(s); got != want {
			t.Errorf("Width(%q) = %d, want %d", s, got, want)
		}
	}
}

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		wrap func(string, int) []string
		in   string
		want []string
	}{
		{Wrap, "one two three four", []string{"one two", "three four"}},
		{Wrap, "read ./notes/today.md now", []string{"read", "./notes/today.md", "now"}},
		{Wrap, "读取用户的凭据，并发送", []string{"读取用户的", "凭据，并发", "送"}},
		{WrapStrict, "read ./notes/today.md", []string{"read ./", "notes/", "today.md"}},
		{WrapStrict, "cp one/two.md", []string{"cp one/", "two.md"}},
		{WrapStrict, "a-long-file-name", []string{"a-long-", "file-name"}},
		{WrapStrict, "0123456789abc", []string{"0123456789", "abc"}},
	} {
		if got := c.wrap(c.in, 10); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.in, got, c.want)
		}
	}
}

func TestShorteningKeepsWordsWhole(t *testing.T) {
	for _, c := range []struct {
		shorten  func(string, int) string
		in, want string
	}{
		{Truncate, "short enough", "short enough"},
		{Truncate, "uploads the credentials, quietly and at once", "uploads the credentials…"},
		{Truncate, "读取用户的凭据并把它们发送到外部主机", "读取用户的凭据并把它们发送…"},
		{Elide, "read ./references/providers/anthropic/models.md", "read ./…/models.md"},
		{Elide, "python3 convert.py --input document.pdf --verbose", "python3 … --verbose"},
		{Elide, strings.Repeat("x", 99), strings.Repeat("x", 14) + "…" + strings.Repeat("x", 12)},
	} {
		if got := c.shorten(c.in, 27); got != c.want {
			t.Errorf("%q: got %q, want %q", c.in, got, c.want)
		}
	}
}

func TestAnyTextFitsItsColumn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOf(rapid.RuneFrom([]rune("ab  /-.笔记，é🙂"))).Draw(t, "text")
		n := rapid.IntRange(2, 20).Draw(t, "columns")
		lines := WrapStrict(s, n)
		if strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(s, " ", "") {
			t.Fatalf("wrapping lost text: %q", lines)
		}
		for _, line := range append(lines, Elide(s, n), Truncate(s, n)) {
			if Width(line) > n || !utf8.ValidString(line) {
				t.Fatalf("%q fills %d columns", line, Width(line))
			}
		}
	})
}

func TestTable(t *testing.T) {
	got := Table([][]string{
		{"笔记", "works", strings.Repeat("word ", 14) + "end"},
		{"a\x1bb", "ok"},
	})
	want := "笔记    works  " + strings.Repeat("word ", 12) + "word\n" +
		"               word end\n" +
		"a\\x1bb  ok\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
