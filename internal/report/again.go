package report

import (
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/skill"
)

// fetched reports whether the folders of r are paths within a source, and not on this machine.
func (r *Report) fetched() bool { return r.Source != "" && !filepath.IsAbs(r.Dir) }

// skillArgs returns the arguments that name r's skill, ready for a shell.
func (r *Report) skillArgs() string {
	switch {
	case !r.fetched() && r.Origin != skill.Local && !r.Trusted: // installed; its folder alone would pass for the user's own
		return shellWord(r.Dir) + " --untrusted"
	case !r.fetched():
		return shellWord(r.Dir)
	case r.Kind == skill.KindPlugin:
		return shellWord(r.Source) + " --all"
	case r.Dir == ".":
		return shellWord(r.Source)
	}
	return shellWord(r.Source) + " --skill " + shellWord("./"+r.Dir)
}

// pluginArg returns an argument that takes in r's plugin, ready for a shell.
func (r *Report) pluginArg() string {
	if r.fetched() {
		return shellWord(r.Source)
	}
	return shellWord(r.Plugin)
}

// shellWord quotes a word that needs it. A stranger chose the names in a path,
// and the user is invited to paste it.
func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@"
	if strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
