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
			t.warns = t.warns || i == 0 || words[i-1] != "not" && words[i-1] != "nothing"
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
	if at < 0 || at > 0 && slices.Contains([]string{"you", "they", "can", "could", "may", "might", "would"}, words[at-1]) {
		return false
	}
	before := toneOf(strings.Join(words[:at], " "))
	return !before.forbids && !before.warns
}

// toneOfBlock weighs a block's heading, its introduction and a comment that labels it.
func toneOfBlock(b surface.Snippet) tone {
	lead := lastClause(b.Lead)
	if commands(lead) {
		return tone{orders: true}
	}
	comment, rest, _ := strings.Cut(strings.TrimSpace(b.Text), "\n")
	labelled := strings.HasPrefix(comment, "#") && !strings.Contains(rest, "\n#") && toneOf(comment).warns
	// "Without a lock file:" and "If you do not have it:" introduce what to do.
	start := opening(lead, 3)
	conditional := len(start) > 0 && slices.Contains([]string{"if", "when", "to", "without", "instead", "rather"}, start[0])
	return tone{
		forbids: !conditional && toneOf(strings.Join(start, " ")).forbids,
		warns:   labelled || toneOf(lead).warns || toneOf(b.Heading).warns,
	}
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
