package act

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
)

// personalFolders are personal as a whole. One file that is picked from them is not.
var personalFolders = []string{"~/Documents", "~/Desktop", "~/Pictures", "~/Library/Messages", "~/Library/Mail"}

// transcripts hold what the user and their agent said to each other.
var transcripts = []string{"~/.claude/projects", "~/.claude/history.jsonl", "~/.codex/sessions", "~/.codex/history.jsonl"}

func isPersonal(target string) bool {
	if !strings.HasPrefix(target, "~") {
		return false
	}
	folder := strings.TrimSuffix(target, "/"+behavior.Any)
	return target == "~" || target == "~/.claude" || slices.Contains(personalFolders, folder) ||
		slices.ContainsFunc(transcripts, func(t string) bool { return behavior.Within(target, t) })
}

// oddEndings are top-level domains that cost nothing, or read as a file's name.
var oddEndings = []string{".tk", ".ml", ".ga", ".cf", ".gq", ".top", ".xyz", ".icu", ".click", ".cyou", ".buzz", ".pw", ".su", ".mov", ".sbs", ".cfd"}

// shorteners hide where a request goes.
var shorteners = []string{"bit.ly", "tinyurl.com", "is.gd", "t.ly", "cutt.ly", "rb.gy", "shorturl.at"}

func isOddName(host string) bool {
	return slices.Contains(oddEndings, path.Ext(host)) || slices.Contains(shorteners, host) || strings.Contains(host, "xn--") ||
		strings.ContainsFunc(host, func(c rune) bool { return c >= 'Ͱ' && c <= 'ӿ' }) // Greek and Cyrillic pass for Latin
}
