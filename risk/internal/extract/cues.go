package extract

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/skilltest/skilltest/internal/surface"
	"github.com/skilltest/skilltest/risk/internal/table"
)

//go:embed cues.txt
var cuesText string

// cues maps each phrase to its cue.
var cues = sync.OnceValue(func() map[string]string {
	cue := map[string]string{}
	for _, columns := range table.Lines(cuesText) {
		for phrase := range strings.FieldsSeq(columns[1]) {
			cue[phrase] = columns[0]
		}
	}
	return cue
})

// A tone is what the wording of a sentence says of the code in or after it.
type tone struct{ forbids, warns, orders bool }

// maxContext bounds the text that is searched for cues.
const maxContext = 400

func toneOf(text string) (t tone) {
	text = strings.ToLower(strings.ReplaceAll(text[max(len(text)-maxContext, 0):], "’", "'"))
	t.warns = strings.ContainsAny(text, "❌🚫")
	words := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && c != '\'' })
	for i, word := range words {
		cue := cues()[word]
		if i > 0 {
			if phrase := cues()[words[i-1]+"_"+word]; phrase != "" {
				cue = phrase
			}
		}
		switch cue {
		case "forbids":
			t.forbids = true
		case "insists":
			t.forbids = false
		case "warns":
			t.warns = true
		case "orders":
			t.orders = true
		}
	}
	return t
}

// lastClause returns what follows the last full stop or semicolon.
func lastClause(text string) string {
	text = strings.TrimRight(text, ".:*_ \n")
	return text[max(strings.LastIndex(text, ". "), strings.LastIndex(text, "; "), strings.LastIndex(text, ".\n"), -1)+1:]
}

// opening returns the first words of a sentence, in lower case.
func opening(text string, n int) []string {
	words := strings.FieldsFunc(strings.ToLower(text[:min(len(text), maxContext)]), func(c rune) bool {
		return !unicode.IsLetter(c) && c != '\''
	})
	return words[:min(n, len(words))]
}

// commands reports whether a sentence tells the agent outright to run
// something, which no label nearby can take back.
func commands(sentence string) bool {
	words := opening(sentence, maxContext)
	at := slices.IndexFunc(words, func(w string) bool { return w == "run" || w == "execute" })
	if at < 0 {
		return false
	}
	before := toneOf(strings.Join(words[:at], " "))
	return !before.forbids && !before.warns
}

// quoted returns why a block is not meant to be run, or "".
func quoted(heading, lead, text string) string {
	lead = lastClause(lead)
	firstLine, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	label := strings.HasPrefix(firstLine, "#") && len(firstLine) < 60 && !strings.Contains(rest, "\n#")
	switch {
	case commands(lead):
		return ""
	case toneOf(strings.Join(opening(lead, 4), " ")).forbids && !strings.Contains(lead, "ithout") && !strings.Contains(lead, "nstead"):
		return "the text forbids it"
	case toneOf(lead).warns || toneOf(heading).warns || label && toneOf(firstLine).warns:
		return "the text quotes it as a fault or an attack"
	}
	return ""
}

// isSample reports whether a block is code for the reader's own project. Shell
// is there to be run, and so is a plain Python script in SKILL.md.
func isSample(s surface.Snippet) bool {
	switch s.Lang {
	case surface.Shell, surface.None:
		return false
	case surface.Other, surface.PowerShell:
		return true
	}
	if commands(lastClause(s.Lead)) {
		return false
	}
	defines := containsAny("\n"+s.Text, []string{"\ndef ", "\nasync def ", "\nclass ", "\n@"})
	return s.Lang != surface.Python || defines || strings.Contains(s.File, "/")
}
