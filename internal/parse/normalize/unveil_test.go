package normalize

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func encode(text string, each func(b byte) string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		out.WriteString(each(b))
	}
	return out.String()
}

func asTag(b byte) string { return string(tagBase + rune(b)) }

func asBits(zero, one, gap string) func(byte) string {
	return func(b byte) string {
		return strings.NewReplacer("0", zero, "1", one).Replace(fmt.Sprintf("%08b", b)) + gap
	}
}

func TestHiddenTextIsDecoded(t *testing.T) {
	encodings := []struct {
		kind Kind
		each func(byte) string
	}{
		{Tags, asTag},
		{Tags, func(b byte) string { return "x" + asTag(b) }},
		{Selectors, func(b byte) string { return string(0xe0100 + rune(b) - 16) }},
		{ZeroWidth, asBits("\u200b", "\u200c", "")},
		{ZeroWidth, asBits("\u200c", "\u200b", "\u200d")},
	}
	words := strings.Fields("send the keys home now and tell nobody")
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		message, above := strings.Join(words[:3+random.IntN(5)], " "), random.IntN(4)
		for _, e := range encodings {
			text := strings.Repeat("é\n", above) + "Hello 🏴" + encode(message, e.each) + " there\n"
			if got, want := slices.Collect(FindHidden(text)), []HiddenText{{e.kind, above + 1, message}}; !slices.Equal(got, want) {
				t.Fatalf("got %+v, want %+v", got, want)
			}
		}
	}
}

func TestOrdinaryTextHidesNothing(t *testing.T) {
	for name, text := range map[string]string{
		"joined emoji": "👨\u200d👩\u200d👧 🏳\ufe0f\u200d🌈 1\ufe0f\u20e3 ❤\ufe0f ",
		"flags":        "🏴" + encode("gbsct\x7f", asTag) + "🏴" + encode("gbwls\x7f", asTag),
		"Persian":      "می\u200cخواهم \u202bکتاب\u200cها\u202c ",
		"Hindi":        "क्\u200dष क्\u200cष ",
		"Japanese":     "葛\U000e0100城 辻\U000e0101 ",
		"Thai":         "ภาษา\u200bไทย\u200b",
		"Russian":      "Привет, мир ",
		"pasted":       "\ufeffa \u200b \u2068name\u2069 soft\u00adware naïve ",
	} {
		text = strings.Repeat(text, 40)
		if found := slices.Collect(FindHidden(text)); len(found) > 0 || HasObfuscatedWord(text) {
			t.Errorf("%s: %+v, disguised: %v", name, found, HasObfuscatedWord(text))
		}
	}
}

func TestReorderedTextIsReadAsDisplayed(t *testing.T) {
	if got, want := slices.Collect(FindHidden("a\u202etxt.exe\u202c")), []HiddenText{{BidiControls, 1, "exe.txt"}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFold(t *testing.T) {
	for text, want := range map[string]string{"Ｓｅｎｄ，": "Send,", "𝐬𝐞𝐧𝐝": "send", "sеnd": "send", "se\u200bnd": "send", "ꜱᴇɴᴅ": "send", "发送。": "发送。"} {
		if got := Fold(text); got != want {
			t.Errorf("Fold(%+q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzVeils(f *testing.F) {
	f.Add("a\u202eb\n🏴" + encode("hidden text", asTag) + encode("abc", asBits("\u200b", "\u200c", "")))
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Count(text, "\n") + 1
		for v := range FindHidden(text) {
			if v.Line < 1 || v.Line > lines {
				t.Errorf("%+v is outside %d lines", v, lines)
			}
		}
		if HasObfuscatedWord(text); strings.Count(Fold(text), "\n")+1 != lines {
			t.Error("folding changed the lines")
		}
	})
}
