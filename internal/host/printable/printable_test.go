package printable

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestHeadEndsAtACharacter(t *testing.T) {
	for n, want := range []string{"", "a", "a", "aé", "aé"} {
		if got := Head("aé", n); got != want {
			t.Errorf("%d bytes: got %q, want %q", n, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"plain é 中文 \ufffd":     "plain é 中文 \ufffd",
		"\x1b[2Jclear":          `\x1b[2Jclear`,
		"\x1b]52;c;aGk=\a":      `\x1b]52;c;aGk=\x07`,
		"one\rtwo\nthree\tfour": `one\rtwo\nthree four`,
		"\u009b31m":             `\u{9b}31m`,
		"\x9b31m":               `\x9b31m`,
		"txt.\u202eexe":         `txt.\u{202e}exe`,
		"tag\U000e0041":         `tag\u{e0041}`,
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	got, want := Lines("a\r\nb\x1b\n\nc"), []string{"a", `b\x1b`, "", "c"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoBytesStayHidden(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		got := Line(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, hidden) {
			t.Fatalf("%q is not visible text", got)
		}
	})
}

func TestJSONKeepsTheValue(t *testing.T) {
	const value = "\x7f\u009b\u202e\U000e0041é\x1b"
	doc, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	doc = JSON(doc)
	var back string
	if err := json.Unmarshal(doc, &back); err != nil || back != value {
		t.Errorf("%s decodes to %q, %v", doc, back, err)
	}
	if strings.ContainsFunc(string(doc), hidden) {
		t.Errorf("%q holds hidden characters", doc)
	}
}
