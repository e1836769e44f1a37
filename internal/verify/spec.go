package verify

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/skilltest/skilltest/internal/parse/charset"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/skill"
)

// The limits of https://agentskills.io/specification, in characters.
const (
	maxName          = 64
	maxDescription   = 1024
	maxCompatibility = 500
)

var specKeys = []string{"name", "description", "license", "compatibility", "metadata", "allowed-tools"}

// agentKeys are outside the specification, but an agent or a registry documents them.
var agentKeys = []string{
	// Claude Code, some of them shared by Copilot and Cursor.
	"agent", "argument-hint", "arguments", "background", "context", "disable-model-invocation", "disallowed-tools",
	"effort", "hooks", "model", "paths", "shell", "user-invocable", "when_to_use", "version",
	// OpenClaw.
	"homepage", "command-dispatch", "command-tool", "command-arg-mode",
	// OpenHands.
	"triggers",
}

// A frontMatterChecker collects the problems in one file's front matter.
type frontMatterChecker struct {
	file     string
	problems []report.Problem
}

func (h *frontMatterChecker) fail(check string, line int, message, fix string) {
	h.problems = append(h.problems, report.Problem{
		Check: check, Area: report.Documentation, Fails: true, File: h.file, Line: line, Message: message, Fix: fix,
	})
}

func (h *frontMatterChecker) warn(check string, line int, message, fix string) {
	h.fail(check, line, message, fix)
	h.problems[len(h.problems)-1].Fails = false
}

// checkSpec checks SKILL.md against the Agent Skills specification. Unlike the
// rest of skilltest, it parses the front matter strictly.
func checkSpec(s *skill.Snapshot) []report.Problem {
	main, ok := s.Main()
	if !ok { // a plugin, or a file whose being unread makes the verdict UNVERIFIABLE
		return nil
	}
	h := &frontMatterChecker{file: main.Path}
	if !slices.ContainsFunc([]string{"SKILL.md", "skill.md"}, func(name string) bool { _, ok := s.File(name); return ok }) {
		h.fail("main-file", 0, "only a file system that ignores case finds "+main.Path, "rename it to SKILL.md")
	}
	top := h.parse(main)
	if top == nil {
		return h.problems
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(top.Content, 2) {
		key, value := pair[0], cmp.Or(pair[1].Alias, pair[1])
		if seen[key.Value] {
			h.fail("front-matter", key.Line, fmt.Sprintf("%q is set twice", excerpt(key.Value)), "keep one of them")
			continue
		}
		seen[key.Value] = true
		h.field(key, value, s.Dir())
	}
	if !seen["name"] {
		h.fail("name-missing", 1, "the front matter has no name", "add `name:` with the name of the skill's folder")
	}
	if !seen["description"] {
		h.fail("description-missing", 1, "the front matter has no description", descriptionFix)
	}
	return h.problems
}

const descriptionFix = "add a `description:` that says what the skill does and when to use it"

// parse returns the front matter's mapping, whose lines are the file's, or nil.
func (h *frontMatterChecker) parse(main skill.File) *yaml.Node {
	if !charset.IsPlain(main.Data) || charset.Decode(main.Data) != main.Data {
		h.fail("encoding", 1, "the file is not plain UTF-8, so a strict reader finds no front matter", "save it as UTF-8 without a byte-order mark")
	}
	text, _ := main.Text()
	lines := strings.Split(text, "\n")
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	if !isFence(lines[0]) {
		h.fail("front-matter", 1, "the file does not start with front matter", "make --- its first line, then name and description, then --- again")
		return nil
	}
	end := slices.IndexFunc(lines[1:], isFence) + 1
	if end == 0 {
		h.fail("front-matter", 1, "the front matter is never closed", "end it with a line of ---")
		return nil
	}
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(lines[:end], "\n")+"\n"), &doc); err != nil {
		line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
		if _, err := fmt.Sscanf(cause, "line %d:", &line); err == nil {
			_, cause, _ = strings.Cut(cause, ": ")
		}
		h.fail("front-matter", line, "the front matter is not valid YAML: "+excerpt(cause), `put quotes round a value that holds ": " or starts with punctuation, and indent with spaces`)
		return nil
	}
	if len(doc.Content) == 0 || doc.Content[0].Kind != yaml.MappingNode {
		h.fail("front-matter", 1, "the front matter is not a mapping of keys to values", "write it as lines of `key: value`, with name and description")
		return nil
	}
	return doc.Content[0]
}

func (h *frontMatterChecker) field(key, value *yaml.Node, dir string) {
	isText := value.Kind == yaml.ScalarNode
	blank := !isText || strings.TrimSpace(value.Value) == ""
	switch key.Value {
	case "name":
		if blank {
			h.fail("name-missing", key.Line, "the name is empty, or is not text", "give it the name of the skill's folder")
			return
		}
		h.name(norm.NFKC.String(strings.TrimSpace(value.Value)), key.Line, dir)
	case "description":
		if blank {
			h.fail("description-missing", key.Line, "the description is empty, or is not text", descriptionFix)
		}
		h.length(key, value.Value, maxDescription)
	case "compatibility":
		if !isText {
			h.fail("field-type", key.Line, "compatibility is not text", "write it as one sentence, such as `Requires git and jq`")
		}
		h.length(key, value.Value, maxCompatibility)
	case "metadata":
		if value.Kind != yaml.MappingNode && (!isText || !blank) {
			h.warn("field-type", key.Line, "metadata is not a mapping", "write indented lines of `key: value` below it")
		}
	case "license", "allowed-tools":
	default:
		h.extra(key)
	}
}

func (h *frontMatterChecker) length(key *yaml.Node, text string, most int) {
	if n := utf8.RuneCountInString(text); n > most {
		h.fail(key.Value+"-length", key.Line, fmt.Sprintf("the %s has %d characters, and %d are allowed", key.Value, n, most),
			"shorten it, and move the detail into the body")
	}
}

func (h *frontMatterChecker) name(name string, line int, dir string) {
	if n := utf8.RuneCountInString(name); n > maxName {
		h.fail("name-length", line, fmt.Sprintf("the name has %d characters, and %d are allowed", n, maxName), "shorten it, and the folder's name with it")
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	proper := strings.Join(words, "-")
	if proper != name {
		h.fail("name-format", line, fmt.Sprintf("the name %q is not lower-case letters and digits with single hyphens between them", excerpt(name)),
			fmt.Sprintf("call the skill and its folder %q", excerpt(cmp.Or(proper, "my-skill"))))
	}
	if folder := filepath.Base(dir); dir != "" && norm.NFKC.String(folder) != name {
		h.fail("name-folder", line, fmt.Sprintf("the name is %q, but the folder is %q", excerpt(name), folder), "rename one of them to match the other")
	}
}

func (h *frontMatterChecker) extra(key *yaml.Node) {
	if slices.Contains(agentKeys, key.Value) {
		return
	}
	name, fix := excerpt(key.Value), "move it under `metadata:`, or remove it"
	for _, known := range slices.Concat(specKeys, agentKeys) {
		if levenshtein.ComputeDistance(strings.ToLower(name), known) <= len(known)/5 {
			fix = fmt.Sprintf("spell it %q", known)
			break
		}
	}
	h.fail("unknown-key", key.Line, fmt.Sprintf("neither the specification nor a known agent has the key %q", name), fix)
}
