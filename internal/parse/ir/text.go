package ir

import (
	"bytes"
	"encoding/base64"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A TextBuilder builds a Text value of bounded length, with no two holes in a row.
type TextBuilder struct{ b strings.Builder }

// Add appends s, or as much of it as there is room for.
func (t *TextBuilder) Add(s string) {
	room := maxText - t.b.Len()
	if room < 0 || s == Hole && strings.HasSuffix(t.b.String(), Hole) {
		return
	}
	t.b.WriteString(shortenTo(s, room))
}

// Value returns what has been built.
func (t *TextBuilder) Value() Value { return TextOf(t.b.String()) }

// Join returns the text of the values with sep between them.
func Join(values []Value, sep string) Value {
	var t TextBuilder
	for i := range values {
		if i > 0 {
			t.Add(sep)
		}
		t.Add(values[i].String())
	}
	return t.Value()
}

// JoinPath joins parts of a path. If restart is set, an absolute part discards
// what came before it.
func JoinPath(parts []Value, restart bool) Value {
	kept := make([]Value, 0, len(parts))
	for i, part := range parts {
		s := part.String()
		if restart && strings.HasPrefix(s, "/") {
			kept = kept[:0]
		}
		if s == "" {
			continue
		}
		if i < len(parts)-1 {
			s = strings.TrimSuffix(s, "/")
		}
		if len(kept) > 0 {
			s = strings.TrimPrefix(s, "/")
		}
		kept = append(kept, TextOf(s))
	}
	return Join(kept, "/")
}

// Dir returns the folder that holds a path.
func Dir(v Value) Value {
	s := v.String()
	i := strings.LastIndexByte(s, '/')
	switch last := s[i+1:]; {
	case s == ScriptFile:
		return TextOf(ScriptDir)
	case last == Hole && i < 0:
		return TextOf(Hole)
	case last == ".." || last == "." || s == "~" || i < 0 && strings.HasPrefix(s, "${"):
		return TextOf(s + "/..")
	case i > 0:
		return TextOf(s[:i])
	}
	return TextOf(path.Dir(s))
}

// Replace replaces the first n occurrences of old in v, or all if n < 0.
func Replace(v, old, with Value, n int) Value {
	from, ok := old.Constant()
	if v.Kind != Text || !ok || from == "" {
		return Value{}
	}
	to := with.String()
	if enough := maxText/max(len(to), 1) + 1; n < 0 || n > enough {
		n = enough // to fill a text, which could be as long as the product of the two
	}
	return TextOf(shortenTo(strings.Replace(v.Text, from, to, n), maxText))
}

// Split cuts v at each sep, or at white space if sep is not a Text.
func Split(v, sep Value) Value {
	switch {
	case v.Kind != Text || v.Text == Hole || len(v.Text) > maxText:
		return Value{}
	case sep.Kind != Text:
		return ListOf(texts(strings.Fields(v.Text)))
	}
	return ListOf(texts(strings.Split(v.Text, sep.Text)))
}

// Reverse returns a text or a list back to front.
func Reverse(v Value) Value {
	switch v.Kind {
	case Text:
		runes := []rune(v.Text)
		slices.Reverse(runes)
		return TextOf(string(runes))
	case List:
		items := slices.Clone(v.Items())
		slices.Reverse(items)
		return ListOf(items)
	}
	return Value{}
}

// Convert applies f to a Text, and knows nothing of any other value.
func Convert(v Value, f func(string) string) Value {
	if v.Kind != Text {
		return Value{}
	}
	return TextOf(f(v.Text))
}

// Characters returns the text that a run of code points spells.
func Characters(codes []Value) Value {
	var b strings.Builder
	for _, c := range codes {
		n, ok := c.Int()
		if !ok {
			return Value{}
		}
		b.WriteRune(rune(n))
	}
	return TextOf(b.String())
}

// EncodedURL returns the URL that a text spells in base64, if it is one. Other
// encoded text stays unknown, so that running it is seen as running what was decoded.
func EncodedURL(v Value) Value {
	if !strings.HasPrefix(v.Text, "aHR0c") { // "http"
		return Value{}
	}
	url, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(v.Text))
	if err != nil || !bytes.Contains(url, []byte("://")) || bytes.ContainsAny(url, " \t\n;|`$(") {
		return Value{}
	}
	return TextOf(string(url))
}

// Decimal respells an integer literal of any base, and leaves the rest alone.
func Decimal(literal string) string {
	if len(literal) > 1 && literal[0] == '0' {
		if n, err := strconv.ParseInt(literal, 0, 64); err == nil {
			return strconv.FormatInt(n, 10)
		}
	}
	return literal
}

func texts(list []string) []Value {
	values := make([]Value, len(list))
	for i, s := range list {
		values[i] = TextOf(s)
	}
	return values
}
