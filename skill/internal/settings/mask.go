package settings

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/datafile"
	"github.com/skilltest/skilltest/internal/parse/redact"
)

// Settings hold real credentials of any shape, so this file masks by position as
// well as by format. A stranger may have written the settings, so it never masks
// what could be a program, a path or an expansion.

// mask stands in for a credential. It is a plain word to a shell and in a URL.
const mask = "REDACTED"

const (
	secretName = `(?i:[\w-]*(?:token|secret|password|passwd|passphrase|key|auth|authorization|credential|cookie|signature)s?|(?:[\w-]*[_-])?(?:pass|pwd|pw|pat|sig))`
	// literal is a word in which a shell would expand and run nothing.
	literal = "([^\\s\"'`$;|&<>(){}\\\\~/.@=-][^\\s\"'`$;|&<>(){}\\\\]*)"
	scheme  = `(?i:bearer|basic|token) `
)

var (
	secretNames = lazy.Regexp(`^` + secretName + `$`)
	// Each of these has the credential as its last group.
	positions = []func() *regexp.Regexp{
		lazy.Regexp(`://[^\s/:@"']*:([^\s/"'$;|` + "`" + `]+)@`),
		lazy.Regexp(`://([\w-]{16,})@`),
		lazy.Regexp(`(?:^|\s)(?:-u|--user)[ =]["']?[\w.@-]*:` + literal),
		lazy.Regexp(`(?:^|\s)--` + secretName + ` +["']?` + literal),
		lazy.Regexp(`\b(?i:bearer) +` + literal),
		lazy.Regexp(`\b(` + secretName + `)\\?["']?(?:=|: ?)\\?["']?(?:` + scheme + `)?` + literal),
	}
	references = lazy.Regexp(`\$\{(?:\w+:)?[\w-]+\}|^(?:` + scheme + `)?\$[A-Z_]+$`)
	harmless   = lazy.Regexp(`^(?i:true|false|\d{1,5}|[a-z][a-z-]*(?:\.[a-z][a-z\d-]*)+(?::\d+)?)$`) // a switch, a number or a host
	urlTails   = lazy.Regexp(`(://[^\s/?"']+)([/?][^\s"'` + "`" + `;|]*)`)
	longWords  = lazy.Regexp(`[\w+%:-]{16,}`)
)

func isSecretName(name string) bool { return secretNames().MatchString(name) }

// hasCode reports whether a value could be a line of shell.
func hasCode(value string) bool {
	return strings.Contains(value, "$(") || strings.Count(value, "`") > 1 ||
		strings.ContainsAny(value, " \t\n") && strings.ContainsAny(value, "/|;<>~")
}

// isLocation reports whether a value is a URL, a path or the name of a script.
func isLocation(value string) bool {
	_, isScript := catalog.LanguageOfExtension(path.Ext(value))
	return isScript || strings.Contains(value, "://") || strings.Contains(value, "/") && strings.ContainsAny(value[:1], "/~.$")
}

// maskVariable masks the value of a variable or a header, unless it could bear
// on what runs. expanded says that some command uses the variable.
func maskVariable(name, value string, expanded bool) string {
	secret := isSecretName(name)
	switch {
	case hasCode(value), catalog.Program(value) != nil && expanded:
	case isLocation(value) && (!secret || expanded && !isRandom(value)):
	case !secret && (expanded && !isRandom(value) || value[0] == '-' || harmless().MatchString(value)):
	default: // which variables it passes on still matters
		if passed := references().FindAllString(value, -1); len(passed) > 0 {
			return strings.Join(passed, " ")
		}
		return mask
	}
	return maskText(value)
}

// maskArguments masks a list of words, in which a flag may name the word after it.
func maskArguments(words []datafile.Node, key string) []datafile.Node {
	masked, name := slices.Clone(words), ""
	for i, word := range words {
		if masked[i].Text = maskText(word.Text); word.Text != "" && word.Text[0] != '-' && (isSecretName(key) || isSecretName(name)) {
			masked[i].Text = maskVariable("token", word.Text, catalog.Program(word.Text) != nil || isLocation(word.Text))
		}
		if name = ""; strings.HasPrefix(word.Text, "-") {
			name = word.Text
		}
	}
	return masked
}

// maskText masks the credentials in a command or a URL.
func maskText(text string) string {
	text = strings.ReplaceAll(redact.Text(text), redact.Mask, mask)
	uses := sync.OnceValue(func() map[string]int { return countWords(text) })
	for _, position := range positions {
		var masked strings.Builder
		done := 0
		for _, at := range position().FindAllStringSubmatchIndex(text, -1) {
			start, end := at[len(at)-2], at[len(at)-1]
			value := text[start:end]
			isVariable := len(at) > 4 && uses()[text[at[2]:at[3]]] > 1 // it is assigned here, and used elsewhere
			isCode := strings.HasPrefix(text[end:], "(") || strings.Contains(value, "://") || catalog.Program(value) != nil
			if !isCode && (!isVariable || isRandom(value)) {
				masked.WriteString(text[done:start] + mask)
				done = end
			}
		}
		text = masked.String() + text[done:]
	}
	return text
}

func countWords(text string) map[string]int {
	counts := map[string]int{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`$;|&<>(){}[]=:,./@+\\", r) }) {
		counts[word]++
	}
	return counts
}

// isRandom reports whether a word looks generated: it often changes between
// digits, capitals and small letters.
func isRandom(word string) bool {
	class := func(c byte) int {
		return slices.IndexFunc([]string{"09", "AZ", "az"}, func(span string) bool { return span[0] <= c && c <= span[1] })
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		if a, b := class(word[i-1]), class(word[i]); a >= 0 && b >= 0 && a != b {
			changes++
		}
	}
	return len(word) >= 8 && changes*5 >= len(word)
}

// withoutRandomWords masks the generated words that nothing names as credentials:
// those in the path or query of a URL, and those that are a whole value.
func withoutRandomWords(n datafile.Node) datafile.Node {
	if longWords().FindString(n.Text) == n.Text {
		n.Text = maskIfRandom(n.Text)
	}
	n.Text = maskURLs(n.Text)
	n.Children = slices.Clone(n.Children)
	for i, child := range n.Children {
		n.Children[i] = withoutRandomWords(child)
	}
	return n
}

func maskIfRandom(word string) string {
	if isRandom(word) {
		return mask
	}
	return word
}

func maskURLs(text string) string {
	return urlTails().ReplaceAllStringFunc(text, func(url string) string {
		parts := urlTails().FindStringSubmatch(url)
		return parts[1] + longWords().ReplaceAllStringFunc(parts[2], maskIfRandom)
	})
}

// MaskScript masks the credentials in code that are known by their format, and
// the generated words in its URLs. Its lines stay where they were.
func MaskScript(text string) string {
	return maskURLs(strings.ReplaceAll(redact.Text(text), redact.Mask, mask))
}
