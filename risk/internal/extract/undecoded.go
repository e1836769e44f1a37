package extract

import (
	"path"
	"strings"
	"unicode/utf8"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse/limit"
	"github.com/skilltest/skilltest/internal/parse/unpack"
)

// undecodedScripts reports the files that are run or named as scripts, and are not text.
// Like any script, one counts if something runs it or if an agent might pick it.
func (r *reader) undecodedScripts() {
	run := r.runFiles()
	for _, f := range r.skill.Files() {
		named := catalog.IsScriptExtension(path.Ext(f.Path))
		if _, script := r.scripts[f.Path]; script || f.Link != "" || !named && !run[f.Path] {
			continue
		}
		// A known format is judged as that, and "._name" is how macOS stores the attributes of "name".
		unknown := unpack.Identify(f.Data) == ""
		picked := unknown && !inSampleFolder(f.Path) && !strings.HasPrefix(path.Base(f.Path), "._")
		if _, isText := f.Text(); !isText && (run[f.Path] && (named || unknown) || named && (picked || r.linked[f.Path])) {
			r.scope(f.Path, 1, "").Reached(limit.Encodings)
		}
	}
}

// isGarbled reports whether a third of some text, white space aside, did not decode.
func isGarbled(text string) bool {
	bad := strings.Count(text, string(utf8.RuneError))
	return bad > 0 && 3*bad > utf8.RuneCountInString(text)-strings.Count(text, " ")-strings.Count(text, "\n")
}
