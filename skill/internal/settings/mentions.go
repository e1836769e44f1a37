package settings

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
)

// A Mention is a word of a command or a script that may be the path of local code.
type Mention struct {
	Path string // as written, without quotes
	Use  Use
}

// IsScript reports whether the word alone shows that it is meant as a script.
func (m Mention) IsScript() bool {
	_, isCode := catalog.LanguageOfExtension(path.Ext(m.Path))
	isPath := strings.Contains(m.Path, "/")
	switch {
	case m.Use == Module || strings.ContainsAny(m.Path, "*: "):
		return false
	case m.Use == Argument:
		return isCode && isPath
	}
	return isCode || isPath && (m.Use != Program || m.Path[0] == '$' || m.Path[0] == '.')
}

// A Use is what the words around a mention say of it.
type Use int

// The uses.
const (
	Argument    Use = iota
	Program         // it starts a command
	Interpreted     // it is the first operand of an interpreter
	Sourced         // a shell reads it with "source" or "."
	Module          // it is imported, and may lack its extension
	Folder          // later paths may be relative to it
)

var (
	computedFolders = lazy.Regexp(`\$\([^()]*\)["']?/`)
	spacedPaths     = lazy.Regexp(`"((?:[~/.$])[^"\n]* [^"\n]*)"|'((?:[~/.$])[^'\n]* [^'\n]*)'`)
	assignments     = lazy.Regexp(`^[\w-]+=`)
	pythonImports   = lazy.Regexp(`(?m)^\s*(?:from\s+\.*([\w.]*)\s+)?import\s+([\w., ]+)|\s-m\s+([\w.]+)`)
	scriptImports   = lazy.Regexp(`\b(?:require|import|from)[\s(]*["'](\.[^"'\n]*)["']`)

	folderWords = []string{"cd", "pushd", "--directory", "--project", "--cwd", "--prefix", "-C"}
	unquote     = strings.NewReplacer(`"`, "", `'`, "", `\ `, "\x00", `\`, "/")
)

// Mentions returns the words of a command or a script that may name local code,
// in order. It goes by words and not by a grammar, so it errs towards too many.
func Mentions(text string) (found []Mention) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		found = append(found, inLine(line)...)
		// A second look, with each path that has spaces or a computed folder as one word.
		joined := spacedPaths().ReplaceAllStringFunc(computedFolders().ReplaceAllLiteralString(line, "$FOLDER/"), func(quoted string) string {
			return strings.ReplaceAll(quoted, " ", "\x00")
		})
		if joined != line {
			found = append(found, inLine(joined)...)
		}
	}
	return append(found, imports(text)...)
}

func inLine(line string) (found []Mention) {
	for command := range strings.FieldsFuncSeq(unquote.Replace(line), func(r rune) bool { return strings.ContainsRune(";|&()`", r) }) {
		next := Program
		for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(" \t,[]<>", r) }) {
			word = strings.ReplaceAll(word, "\x00", " ")
			if name := assignments().FindString(word); name != "" {
				found = append(found, Mention{word[len(name):], Argument})
				continue
			}
			use := next
			switch {
			case slices.Contains(folderWords, word):
				next = Folder
				continue
			case word == "-c":
				next = Program
				continue
			case word[0] == '-':
				continue
			case use == Program && (word == "source" || word == "."):
				next = Sourced
			case catalog.IsInterpreter(path.Base(word)) && word != "." && word != "source":
				next = Interpreted
			case slices.Contains([]string{"env", "exec", "nohup", "then", "do", "else"}, word):
				next = Program
			default:
				next = Argument
			}
			found = append(found, Mention{word, use})
		}
	}
	return slices.DeleteFunc(found, func(m Mention) bool { return m.Path == "" || m.Use == Argument && !strings.ContainsAny(m.Path, "/.") })
}

func imports(text string) (found []Mention) {
	for _, m := range scriptImports().FindAllStringSubmatch(text, -1) {
		found = append(found, Mention{m[1], Module})
	}
	for _, m := range pythonImports().FindAllStringSubmatch(text, -1) {
		from := strings.ReplaceAll(m[1]+m[3], ".", "/")
		for _, name := range append(strings.Fields(strings.ReplaceAll(m[2], ",", " ")), "") {
			if module := path.Join(from, strings.ReplaceAll(name, ".", "/")); module != "" {
				found = append(found, Mention{module, Module})
			}
		}
	}
	return found
}
