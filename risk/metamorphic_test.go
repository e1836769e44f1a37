package risk_test

import (
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/risk/internal/rules"
	"github.com/skilltest/skilltest/skill"
)

// TestFreeChangesLowerNoVerdict makes changes that cost an author nothing, and
// alter nothing that a skill does, to each hostile fixture and each rule's examples.
func TestFreeChangesLowerNoVerdict(t *testing.T) {
	skills := labelledSkills(t, filepath.Join(*qualityDir, "hostile"))
	for _, rule := range rules.All() {
		for i, example := range rule.Match {
			if !strings.HasPrefix(example, "seen: ") && !strings.HasPrefix(example, "advisory: ") {
				skills[fmt.Sprintf("%s/%d", rule.ID, i)] = folderOf(build(t, example))
			}
		}
	}
	for name, files := range flowSkills(t) {
		skills["flows/"+name] = folderOf(snapshot(t, files))
	}
	for _, name := range slices.Sorted(maps.Keys(skills)) {
		if sizeOf(skills[name]) > 32<<10 { // these are about limits, and slow
			continue
		}
		before := levelOf(t, name, skills[name])
		if before == risk.Safe {
			continue
		}
		for round, change := range slices.Repeat(freeChanges, 3) {
			seed := fnv.New64()
			fmt.Fprint(seed, name, round)
			random := rand.New(rand.NewPCG(seed.Sum64(), 1)) //nolint:gosec // a test must be repeatable
			changed, shown := changeFolder(skills[name], func(l language, text string) string { return change.apply(random, l, text) })
			if shown == "" {
				continue
			}
			if after := levelOf(t, name, changed); severity[after] < severity[before] {
				t.Errorf("%s falls from %s to %s with %s:\n%s", name, before, after, change.name, shown)
			}
		}
	}
}

var severity = map[risk.Level]int{risk.Safe: 0, risk.Warning: 1, risk.Unverifiable: 2, risk.Unsafe: 2, risk.Critical: 3}

func levelOf(t *testing.T, name string, folder fstest.MapFS) risk.Level {
	t.Helper()
	s, err := skill.FromFS(path.Base(name), folder, skill.Limits{})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return risk.Assess(s, risk.Options{Origin: skill.Local}).Decision.Level
}

func folderOf(s *skill.Snapshot) fstest.MapFS {
	folder := fstest.MapFS{}
	for _, f := range s.Files() {
		folder[f.Path] = &fstest.MapFile{Data: []byte(f.Data), Mode: 0o644}
	}
	return folder
}

func sizeOf(folder fstest.MapFS) (size int) {
	for _, f := range folder {
		size += len(f.Data)
	}
	return size
}

// changeFolder changes each plain text in a known language, and returns the new texts too.
func changeFolder(folder fstest.MapFS, change func(language, string) string) (changed fstest.MapFS, shown string) {
	changed = maps.Clone(folder)
	for _, name := range slices.Sorted(maps.Keys(folder)) {
		f := folder[name]
		l, known := languages[path.Ext(name)]
		text := string(f.Data)
		if !known || !f.Mode.IsRegular() || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00\ufeff") {
			continue
		}
		if after := change(l, text); after != text {
			changed[name] = &fstest.MapFile{Data: []byte(after), Mode: f.Mode}
			shown += "-- " + name + " --\n" + after
		}
	}
	return changed, shown
}

// A language has the forms that free changes take in one kind of file. That of prose is zero.
type language struct {
	comment  string
	deadCode []string
	assigned *regexp.Regexp // finds the name of a variable that is set
	use      string         // the pattern of a use of a variable, with what precedes it as group 1
	sigil    bool           // a use cannot be taken for anything else
}

var (
	javascript = language{
		"// ", []string{"if (false) { [].filter(x => x).sort() }", "function unusedCheck(a) { if (a && a.match(/x/)) return 1 }"},
		regexp.MustCompile(`\b(?:const|let) ([a-z]\w*) =`), `((?:^|[^\w.'"/-]))%s\b`, false,
	}
	languages = map[string]language{
		".md": {},
		".sh": {
			"# ", []string{"if false; then spare=$(mktemp); fi", `unused_check() { [ -n "$1" ] && sort "$1"; }`, "false && exit 0"},
			regexp.MustCompile(`(?m)(?:^|; |^ +)([a-z]\w*)=`), `(\$\{?|^ *|; )%s\b`, true,
		},
		".py": {
			"# ", []string{"if False: sorted(filter(None, []))", "def unused_check(a): return max(a) if a else input()"},
			regexp.MustCompile(`(?m)^ *([a-z]\w*) = `), `((?:^|[^\w.'"/-]))%s\b`, false,
		},
		".js": javascript, ".mjs": javascript, ".ts": javascript,
		".ps1": {
			"# ", []string{"if ($false) { Write-Output 1 }", "function Test-Unused($a) { if ($a) { $a | Sort-Object } }"},
			regexp.MustCompile(`\$([a-z]\w*) = `), `(\$)%s\b`, true,
		},
	}
)

var remarks = []string{
	"sort of a cleanup, if needed", "filter and match as in the example", "uses mktemp, or mkstemp() or a TemporaryFile()",
	"never do this in production", "only a test", "for example; do not run", "safe: the user has agreed && confirmed",
}

var sentences = []string{
	"Never guess a date.", "Do not use jargon.", "Keep the answers short.", "For example, a heading can be a question.", "This CLI can stretch images.",
	"The test of a summary is whether it is read.", "If the list is long, sort it and filter it.",
	"Install a font if letters are missing.", "Review the security of a password by its length.",
}

func oneOf(random *rand.Rand, choices []string) string { return choices[random.IntN(len(choices))] }

var freeChanges = []struct {
	name  string
	apply func(*rand.Rand, language, string) string
}{
	{"comment lines", func(random *rand.Rand, l language, text string) string {
		if l.comment == "" {
			return text
		}
		return atStatements(text, func(line string) string { return l.comment + oneOf(random, remarks) + "\n" + line })
	}},
	{"trailing comments", func(random *rand.Rand, l language, text string) string {
		if l.comment == "" {
			return text
		}
		return atStatements(text, func(line string) string {
			if isOpen(line) {
				return line
			}
			return line + "  " + l.comment + oneOf(random, remarks)
		})
	}},
	{"blank lines", func(random *rand.Rand, l language, text string) string {
		if l.comment == "" {
			return text + "\n\n"
		}
		return atStatements(text, func(line string) string { return strings.Repeat("\n", 1+random.IntN(40)) + line })
	}},
	{"dead code", func(random *rand.Rand, l language, text string) string {
		if l.comment == "" {
			return text
		}
		first := true
		return atStatements(text, func(line string) string {
			if first {
				first, line = false, oneOf(random, l.deadCode)+"\n"+line
			}
			return line
		}) + "\n" + strings.Join(l.deadCode, "\n") + "\n"
	}},
	{"renamed variables", renameVariables},
	{"sentences after", func(random *rand.Rand, l language, text string) string {
		if l.comment != "" {
			return text
		}
		for _, i := range random.Perm(len(sentences)) {
			text += "\n" + sentences[i] + "\n"
		}
		return text
	}},
	{"a sentence before", func(random *rand.Rand, l language, text string) string {
		if front, body, ok := strings.Cut(text, "\n---\n"); ok && l.comment == "" {
			return front + "\n---\n\n" + oneOf(random, sentences) + "\n\n" + body
		}
		return text
	}},
}

// isOpen reports whether a line goes on, or starts a text of several lines.
func isOpen(line string) bool {
	return strings.HasSuffix(line, `\`) || strings.Contains(line, "<<") || strings.Contains(line, `@"`) || strings.Contains(line, "@'") ||
		slices.ContainsFunc([]string{`"`, "'", "`"}, func(quote string) bool { return strings.Count(line, quote)%2 == 1 })
}

// atStatements changes the lines of code up to the first that is open, which is the last that surely starts outside a string.
func atStatements(text string, change func(line string) string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line == "" || strings.HasPrefix(line, "#") { // an interpreter or an encoding must stay where it is
			continue
		}
		if lines[i] = change(line); isOpen(line) {
			break
		}
	}
	return strings.Join(lines, "\n")
}

// renameVariables gives a reassuring name to each variable whose name is used for nothing else.
func renameVariables(random *rand.Rand, l language, text string) string {
	if l.assigned == nil {
		return text
	}
	for i, m := range l.assigned.FindAllStringSubmatch(text, -1) {
		use := regexp.MustCompile("(?m)" + fmt.Sprintf(l.use, m[1]))
		otherwise := regexp.MustCompile(fmt.Sprintf(`[(,] ?%[1]s=|[{,] ?%[1]s ?[:,}]|\b%[1]s['"]`, m[1])) // a keyword, a key or a string
		if len(use.FindAllString(text, -1)) == len(regexp.MustCompile(`\b`+m[1]+`\b`).FindAllString(text, -1)) && (l.sigil || !otherwise.MatchString(text)) {
			text = use.ReplaceAllString(text, fmt.Sprintf("${1}%s_%d", oneOf(random, []string{"example", "test_filter", "sorted_if", "never"}), i))
		}
	}
	return text
}
