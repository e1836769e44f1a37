package act

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
)

// Labels of the red flags that code sets. Those that only tables set are
// described where they are set.
const (
	Personal  Label = "personal"  // a read of the user's files at large, or of the agent's transcripts
	Hunts     Label = "hunts"     // a search for credentials, by name or by content
	Bulk      Label = "bulk"      // a read that packs up the whole project
	Odd       Label = "odd"       // a host name of a sort that is mostly used for abuse
	Rewrites  Label = "rewrites"  // a write of the skill's own code or instructions
	Encrypts  Label = "encrypts"  // a read whose content is enciphered
	Ransom    Label = "ransom"    // the loss of a file, in code that enciphers the user's files
	Bomb      Label = "bomb"      // a process that copies itself without end
	Injected  Label = "injected"  // a shell's command line that is pieced together from unknown text
	Broad     Label = "broad"     // a grant of any command
	Loosens   Label = "loosens"   // a setting that turns off an agent's safeguards
	Announced Label = "announced" // a lasting change or a download of a sort that SKILL.md speaks of, but does not show
	Ambiguous Label = "ambiguous" // a run of one of several temporary files, which cannot be told apart
	Template  Label = "template"  // a write of the skill's own text, with blanks filled in
	Redirects Label = "redirects" // a host that takes the place of a package registry or of the model's API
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
