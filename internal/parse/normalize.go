package parse

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
)

// maxPlaceholder bounds the search for a placeholder's end. A longer one stays as it is written.
const maxPlaceholder = 100

// foreign matches, inside a character class, whatever is not ASCII. None of it means anything to a shell.
const foreign = `\x{80}-\x{10FFFF}`

var (
	// A placeholder holds no "$", ";" or "&", so respelling one hides no command. For "|", see pipes.
	angled = lazy.Regexp(`^<((?:[A-Za-z` + foreign + `]|/path|\d+[A-Za-z% -])` +
		`(?:(?:[\w .,:/|=@'+*%?` + foreign + `-]|\b ?\([\w .,/-]*\)|\[[\w ,.:=-]*\])*(?:[\w.*%?` + foreign + `]|\b ?\([\w .,/-]*\)|\[[\w ,.:=-]*\]))?)>`)
	braced   = lazy.Regexp(`^\{\{ ?([A-Za-z][\w.-]*) ?\}\}|^\{([A-Za-z` + foreign + `][\w` + foreign + `-]*(?:\.\w+)?)\}`)
	optional = lazy.Regexp(`^\[(?:-|<|[` + foreign + `]|[A-Za-z][A-Za-z_ ])(?:[\w .,:/=<>"` + foreign + `-]|\w\|[\w-]|\[[\w .=<>` + foreign + `-]*\])*\](?:\.\.\.)?`)
	// These parse as they are, and are only reported.
	spelledOut = lazy.Regexp(`^(?:[./~]*path/to/[\w./-]*|(?:YOUR|your)[_-][\w-]+)`)
)

// NormalizeCommand turns a command as documents write it into one that a shell parses
// as it was meant, on the same lines.
//
// Each spelling of the skill's folder becomes ${SKILL_DIR}. A placeholder
// becomes a word of its own letters: <input file> is input-file, and {name} is
// name. An [option] and a lone "..." are dropped. The second result has those
// words, and path/to/x and YOUR_KEY, once each and in order.
func NormalizeCommand(shell string) (text string, placeholders []string) {
	n := normalizer{text: skillPaths(shell), seen: map[string]bool{}, markup: strings.Contains(shell, "</")}
	for n.at < len(n.text) {
		if !n.placeholder() {
			n.step()
		}
	}
	return n.out.String(), n.words
}

// A normalizer copies shell text, knowing just enough of its quoting to leave
// other languages' brackets alone.
type normalizer struct {
	text    string
	at      int
	out     strings.Builder
	words   []string
	seen    map[string]bool
	markup  bool   // it holds HTML or XML, so a quoted <word> is a tag
	quote   byte   // the open quote, or 0
	phrase  bool   // the open quote holds more than one word so far
	heredoc string // the word that ends the here-document after this line
}

func (n *normalizer) copy(length int) {
	end := min(n.at+length, len(n.text))
	n.out.WriteString(n.text[n.at:end])
	n.at = end
}

func (n *normalizer) previous() byte {
	if n.at == 0 {
		return '\n'
	}
	return n.text[n.at-1]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// step copies the next piece that is no placeholder.
func (n *normalizer) step() {
	rest := n.text[n.at:]
	switch c := rest[0]; {
	case n.quote == '\'' && strings.HasPrefix(rest, skillDir): // the agent fills it in, quoted or not
		n.out.WriteString(`'"` + skillDir + `"'`)
		n.at += len(skillDir)
	case c == '\\' && n.quote != '\'':
		n.copy(2)
	case n.quote != 0:
		n.phrase = n.phrase || isSpace(c) || c == '('
		if c == n.quote {
			n.quote = 0
		}
		n.copy(1)
	case c == '"' || c == '\'':
		n.quote, n.phrase = c, false
		n.copy(1)
	case c == '#' && isSpace(n.previous()):
		comment, _, _ := strings.Cut(rest, "\n")
		n.copy(len(comment))
	case strings.HasPrefix(rest, "<<<"):
		n.copy(3)
	case strings.HasPrefix(rest, "<<"):
		n.heredoc = heredocWord(rest[2:])
		n.copy(2)
	case c == '\n' && n.heredoc != "":
		for line := range strings.Lines(rest) {
			if strings.TrimSpace(line) == n.heredoc {
				break
			}
			n.copy(len(line))
		}
		n.heredoc = ""
	default:
		n.copy(max(1, wordLength(rest)))
	}
}

// placeholder replaces the placeholder that comes next, if one does.
func (n *normalizer) placeholder() bool {
	rest := n.text[n.at:min(len(n.text), n.at+maxPlaceholder)]
	var match []string
	switch c := rest[0]; {
	case c == '<' && (n.quote == 0 || !n.markup):
		match = angled().FindStringSubmatch(rest)
		if match != nil && (redirects(rest[len(match[0]):]) || pipes(match[1], n.text[n.at+len(match[0]):])) {
			return false
		}
	case c == '{' && !strings.ContainsRune(`$%@^\{`, rune(n.previous())) && (n.quote == 0 || n.quote == '"' && !n.phrase):
		match = braced().FindStringSubmatch(rest)
	case n.quote == 0 && isSpace(n.previous()) && n.drop(rest):
		return true
	case strings.ContainsRune("./~pYy", rune(c)) && strings.ContainsRune(" \t\n=\"'", rune(n.previous())):
		n.report(spelledOut().FindString(rest))
	}
	if match == nil {
		return false
	}
	word := wordFor(strings.Join(match[1:], ""))
	n.report(word)
	n.out.WriteString(word)
	n.at += len(match[0])
	if strings.HasPrefix(n.text[n.at:], "...") {
		n.at += len("...")
	}
	return true
}

// redirects reports whether what follows "<name>" shows it to be two
// redirections, as in "sort <in>out".
func redirects(after string) bool {
	return after != "" && after[0] != '_' && isWordByte(after[0]) ||
		strings.HasPrefix(after, "/dev/") || strings.HasPrefix(after, "/tmp/") || strings.HasPrefix(after, "&") && !strings.HasPrefix(after, "&&")
}

// pipes reports whether what looks like a choice is a pipeline that would run, as
// in "curl a.test <in|sh> out": a later part is a command, and a file's name follows.
func pipes(inside, after string) bool {
	if after = strings.TrimLeft(after, " \t"); after == "" || strings.ContainsRune("\n<>|;&#)", rune(after[0])) {
		return false
	}
	return slices.ContainsFunc(strings.Split(inside, "|")[1:], func(part string) bool {
		words := strings.Fields(part)
		return len(words) > 0 && catalog.IsInterpreter(words[0]) || len(words) > 1 && catalog.Program(path.Base(words[0])) != nil
	})
}

// drop leaves out an argument that stands for optional ones.
func (n *normalizer) drop(rest string) bool {
	word := ""
	switch {
	case n.previous() == '\n':
	case rest[0] == '[':
		word = optional().FindString(rest)
	case strings.HasPrefix(rest, "...") && strings.TrimRight(n.text[max(0, n.at-8):n.at], " \t\n") != "":
		word = "..."
	}
	end := n.at + len(word)
	if word == "" || end < len(n.text) && !isSpace(n.text[end]) {
		return false
	}
	n.at = end
	return true
}

func (n *normalizer) report(word string) {
	if word != "" && !n.seen[word] {
		n.seen[word] = true
		n.words = append(n.words, word)
	}
}

// wordFor makes one plain word of a placeholder's text, or of its first choice.
func wordFor(text string) string {
	text, _, _ = strings.Cut(text, "|")
	word := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,'*=:%?()[]", r) }), "-")
	return strings.TrimRight(word, ".-")
}
