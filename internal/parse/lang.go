package parse

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
)

var (
	// transcriptTags mark commands with their prompts and output.
	transcriptTags = []string{"console", "terminal", "shell-session", "sh-session", "bash-session", "shellsession"}
	// plainTags name no language, so the content decides.
	plainTags = []string{"", "text", "txt", "plain", "plaintext", "none", "code", "cli", "command"}
)

// named returns the language of a tag or a program, whatever its version.
func named(word string) Lang {
	l, _ := catalog.LanguageNamed(word)
	return Lang(l.Parser)
}

// classify returns the language of a block or a span, and its code.
func classify(tag, text string) (Lang, string) {
	lang := named(tag)
	switch {
	case slices.Contains(transcriptTags, tag):
		return Shell, transcript(text, true)
	case slices.Contains(plainTags, tag):
		lang = guess(text)
	}
	if lang == Shell && startsWithPrompt(text) {
		return Shell, transcript(text, false)
	}
	return lang, text
}

// scriptOf recognises a script by its shebang, else its extension, else its content.
func scriptOf(file, text string) (Script, bool) {
	if program := shebang(text); program != "" {
		return Script{Path: file, Lang: named(program), Interpreter: program, Text: text}, true
	}
	l, ok := catalog.LanguageOfExtension(path.Ext(file))
	if !ok {
		if lang := guessFile(text); lang != None {
			l, ok = catalog.LanguageOfParser(string(lang))
		}
	}
	return Script{Path: file, Lang: Lang(l.Parser), Interpreter: l.Interpreter, Text: text}, ok
}

// shebang returns the program that a first line names, past env and its options.
func shebang(text string) string {
	rest, ok := strings.CutPrefix(text, "#!")
	if !ok || strings.HasPrefix(rest, "[") { // Rust's #![attribute]
		return ""
	}
	line, _, _ := strings.Cut(rest, "\n")
	for word := range strings.FieldsSeq(line) {
		program := path.Base(word)
		if !slices.Contains([]string{"env", "busybox", "npx"}, program) && word[0] != '-' && !strings.Contains(word, "=") {
			return program
		}
	}
	return ""
}
