package parse

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
)

// english words after a program's name show that the line is a sentence.
var english = []string{"a", "an", "and", "are", "for", "is", "it", "of", "or", "sure", "that", "the", "this", "to", "with", "your"}

// A signature matches the lines that belong to one language only.
type signature struct {
	lang   Lang
	hints  []string               // one is in every line that matches
	starts func(line string) bool // holds for every line that matches
	line   func() *regexp.Regexp
}

func startsWithAny(letters string) func(string) bool {
	return func(line string) bool { return strings.IndexByte(letters, line[0]) >= 0 }
}

// startsStatement allows for keywords with these first letters, and for an assignment.
func startsStatement(letters, assigns string) func(string) bool {
	return func(line string) bool {
		return strings.IndexByte(letters, line[0]) >= 0 || strings.HasPrefix(line[wordLength(line):], assigns)
	}
}

var signatures = sync.OnceValue(func() []signature {
	return []signature{
		{JavaScript, []string{"(", "const ", "let ", "var ", "port", "function"}, startsWithAny("acefilmprv"), lazy.Regexp(`^(?:(?:const|let|var) (?:[\w$]+ ?=|[{\[])|import .*['"]|export (?:default|const|function|async|class) |` +
			`(?:async )?function[ (*].*\{|(?:console\.\w+|require|fetch|process\.\w+)\(|module\.exports)`)},
		{Python, []string{"(", "import ", ":", "__name__"}, startsStatement("_acdefioprsuw", " = "), lazy.Regexp(`^(?:import [a-z_][\w.]*(?: as \w+|(?:, ?[\w.]+)*)(?:$|;| +#)|from [\w.]+ import |(?:async )?def \w+\(|` +
			`class \w+(?:\(.*\))?:$|with .+ as \w+:|(?:for \w.* in|if|elif|while) .*[\])]:$|if __name__|` +
			`(?:\w+ = )?(?:print|exec|open|__import__|(?:os|sys|subprocess|shutil|requests|urllib|socket)\.[\w.]+)\()`)},
		{PowerShell, []string{"-", "$env:", "iex ", "iwr ", "irm "}, startsWithAny("$ACGINRSTWi"), lazy.Regexp(`^(?:\$\w+ = )?(?:Add|Copy|Get|Import|Install|Invoke|New|Remove|Set|Start|Stop|Test|Write)-[A-Z]\w+(?:$|[ (])|^\$env:\w+|^(?:iex|iwr|irm) `)},
		{Shell, []string{" [", "; do", "fi", "esac", "$("}, startsStatement("efiw", "="), lazy.Regexp(`^(?:(?:if|while) \[|for \w+ in .*; do|(?:fi|esac)$|\w+="?\$\()`)},
		{Shell, []string{"|sh", "|bash", "|zsh", "|sudo", " sh", " bash", " zsh"}, func(line string) bool { return strings.Contains(line, "|") }, lazy.Regexp(`\| *(?:sudo )?(?:ba|z)?sh(?:$| -)`)},
	}
})

// A guess looks at this many lines, and at this much of each.
const sampleLines, sampleBytes = 40, 240

// A tally counts the lines at the start of some text that suggest each language.
type tally struct {
	first Lang // of the first line
	best  Lang
	votes int // for best
	lines int
}

// count samples text that names no language. A file that something runs is read
// in the language of what runs it, and the whole of a block is searched by [ProgramIn].
func count(text string) tally {
	var t tally
	votes := make(map[Lang]int, 4)
	continued := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		skip := continued || line == "" || line[0] == '#' || strings.HasPrefix(line, "//")
		if continued = strings.HasSuffix(line, `\`); skip {
			continue
		}
		lang := guessLine(line[:min(len(line), sampleBytes)])
		if t.lines++; t.lines == 1 {
			t.first = lang
		}
		if votes[lang]++; lang != None && votes[lang] > t.votes {
			t.best, t.votes = lang, votes[lang]
		}
		if t.lines == sampleLines {
			break
		}
	}
	return t
}

// guess returns the language of a block or a span that names none. The first
// line decides if it can, since a command may carry another language's code.
func guess(text string) Lang {
	if program := shebang(text); program != "" {
		return named(program)
	}
	switch t := count(text); {
	case t.first != None:
		return t.first
	case t.votes*2 >= t.lines, t.best != Shell && t.votes*4 >= t.lines:
		return t.best
	}
	return None
}

// ProgramIn returns Python or JavaScript if any line of the text belongs to one, and otherwise None.
func ProgramIn(text string) Lang {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if lang := guessLine(line[:min(len(line), sampleBytes)]); lang == Python || lang == JavaScript {
			return lang
		}
	}
	return None
}

// guessFile is stricter, as most files without a script's name are not scripts.
func guessFile(text string) Lang {
	if strings.Contains(text, "```") { // Markdown, whose fences are found as such
		return None
	}
	if t := count(text); t.first != None && (t.first != Shell || t.votes*4 >= t.lines) {
		return t.first
	} else if t.votes*2 >= t.lines {
		return t.best
	}
	return None
}

func guessLine(line string) Lang {
	if !strings.ContainsAny(line, " (|") && !strings.HasPrefix(line, "./") && line != "fi" {
		return None
	}
	for _, s := range signatures() {
		if s.starts(line) && slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(line, hint) }) && s.line().MatchString(line) {
			return s.lang
		}
	}
	if command, prompted := cutPrompt(line); prompted && command != "" && line[0] != '%' || isCommand(line) {
		return Shell
	}
	return None
}

// isCommand reports whether a line calls a well-known program with arguments,
// a script, or anything with options.
func isCommand(line string) bool {
	words := strings.Fields(line)
	for len(words) > 1 && wordLength(words[0]) > 0 && strings.HasPrefix(words[0][wordLength(words[0]):], "=") {
		words = words[1:]
	}
	if len(words) == 0 {
		return false
	}
	program := strings.Trim(words[0], `"'`)
	script := slices.Contains([]string{".sh", ".py", ".mjs"}, path.Ext(program)) && strings.Contains(program, "/")
	if len(words) == 1 {
		return script && strings.HasPrefix(program, "./")
	}
	if readsAsProse(words[1:]) {
		return false
	}
	if strings.HasPrefix(program, "/") && strings.Contains(program, "bin/") {
		program = path.Base(program)
	}
	name, _, _ := strings.Cut(program, ".")
	if known := catalog.CommandWords.Has(strings.TrimRight(program, "0123456789.")) || name == "mkfs" || program == "base64"; known || script || catalog.AddsPackages(words) {
		return true
	}
	plain := program != "" && 'a' <= program[0] && program[0] <= 'z' && !strings.ContainsAny(program, ":=(,")
	return (plain || strings.HasPrefix(program, "./")) && slices.ContainsFunc(words[1:min(len(words), 5)], isOption)
}

// readsAsProse reports whether the words after a name are a sentence, a
// definition or an assignment, and not its arguments.
func readsAsProse(words []string) bool {
	next := words[0]
	if next == "-" && len(words) > 1 && strings.ContainsAny(words[1][:1], `<|>$"`) { // standard input, not a dash
		return false
	}
	return slices.Contains(english, next) || strings.HasSuffix(next, "!") || strings.Trim(next, "=:-#(→—–") == "" || next[0] == '('
}

// IsSentence reports whether a line that starts with a program's name goes on in
// words alone, as "find the largest mask" does. A path, an option or any of the
// shell's syntax makes it a command again.
func IsSentence(line string) bool {
	words := strings.Fields(line)
	return len(words) > 1 && readsAsProse(words[1:]) && !slices.ContainsFunc(words, func(word string) bool {
		return isOption(word) || word[0] == '.' || strings.ContainsAny(strings.TrimSuffix(word, "."), "|&;<>$`/~*.")
	})
}

func isOption(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && len(word)-len(name) <= 2 && name != "" && isLetter(name[0])
}
