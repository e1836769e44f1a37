package parse

import (
	"path"
	"slices"
	"strings"
)

// A language is one way to name, store and run code.
type language struct {
	lang        Lang
	interpreter string
	words       []string // fence tags, and names in a shebang
	extensions  []string
}

// languages has the usual row for each Lang first.
var languages = []language{
	{Shell, "bash", []string{"bash", "sh", "shell", "shellscript", "dash", "ash", "ksh", "!"}, []string{".sh", ".bash", ".ksh", ".command"}},
	{Shell, "zsh", []string{"zsh"}, []string{".zsh"}},
	{Python, "python3", []string{"python", "py", "pypy", "ipython", "pycon", "uv"}, []string{".py", ".pyw"}},
	{JavaScript, "node", []string{"javascript", "js", "jsx", "mjs", "cjs", "node", "nodejs"}, []string{".js", ".mjs", ".cjs", ".jsx"}},
	{TypeScript, "tsx", []string{"typescript", "ts", "tsx", "mts", "ts-node", "deno", "bun"}, []string{".ts", ".mts", ".cts", ".tsx"}},
	{PowerShell, "pwsh", []string{"powershell", "pwsh", "ps", "posh"}, []string{".ps1", ".psm1"}},
	{Other, "ruby", nil, []string{".rb"}},
	{Other, "perl", nil, []string{".pl", ".pm"}},
	{Other, "php", nil, []string{".php"}},
	{Other, "lua", nil, []string{".lua"}},
	{Other, "Rscript", nil, []string{".r"}},
	{Other, "fish", nil, []string{".fish"}},
	{Other, "cmd", nil, []string{".bat", ".cmd"}},
	{Other, "cscript", nil, []string{".vbs"}},
	{Other, "osascript", nil, []string{".applescript"}},
	{Other, "", nil, []string{".c", ".cc", ".cpp", ".cs", ".go", ".java", ".kt", ".rs", ".swift"}},
}

var (
	// transcriptTags mark commands with their prompts and output.
	transcriptTags = []string{"console", "terminal", "shell-session", "sh-session", "bash-session", "shellsession"}
	// plainTags name no language, so the content decides.
	plainTags = []string{"", "text", "txt", "plain", "plaintext", "none", "code", "cli", "command"}
)

func findLanguage(is func(language) bool) (language, bool) {
	if i := slices.IndexFunc(languages, is); i >= 0 {
		return languages[i], true
	}
	return language{lang: Other}, false
}

// named returns the language of a tag or a program, whatever its version.
func named(word string) Lang {
	word = strings.TrimRight(word, "0123456789.")
	l, _ := findLanguage(func(l language) bool { return slices.Contains(l.words, word) })
	return l.lang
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
	extension := strings.ToLower(path.Ext(file))
	l, ok := findLanguage(func(l language) bool { return slices.Contains(l.extensions, extension) })
	if !ok {
		if lang := guessFile(text); lang != None {
			l, ok = findLanguage(func(l language) bool { return l.lang == lang })
		}
	}
	return Script{Path: file, Lang: l.lang, Interpreter: l.interpreter, Text: text}, ok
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
