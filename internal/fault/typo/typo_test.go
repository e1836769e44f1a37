package typo_test

import (
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/fault/typo"
)

func TestSuggest(t *testing.T) {
	choices := []string{"strict", "dryRun", "allowUnverifiable"}
	for word, want := range map[string]string{
		"stirct":                  " (did you mean strict?)",
		"DRYRUN":                  " (did you mean dryRun?)",
		"allow_unverified":        " (did you mean allowUnverifiable?)",
		"colour":                  "",
		strings.Repeat("s", 1000): "",
	} {
		if got := typo.Suggest(word, choices); got != want {
			t.Errorf("%.20s: got %q, want %q", word, got, want)
		}
	}
	if got := typo.Suggest("", nil); got != "" {
		t.Errorf("with no choices: got %q", got)
	}
}
