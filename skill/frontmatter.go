package skill

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/skilltest/skilltest/internal/parse/frontmatter"
)

// FrontMatter is the YAML header of SKILL.md, read at least as loosely as any
// agent reads it. Lines are those of the file, counted from 1.
type FrontMatter struct {
	Name, Description string
	AllowedTools      []string
	Metadata          map[string]string // nested keys are joined by dots
	Keys              []string          // the top-level keys, in order
	Fields            []Field           // every value outside the hooks, in order
	BodyLine          int               // where the Markdown starts; 1 if there is no header
	Problem           string            // why a strict reader would refuse the header, or ""
}

// A Field is one value of the header. A list gives one for each item.
type Field struct {
	Key, Value string // nested keys are joined by dots
	Line       int
}

// Line returns the line of a key's first value, or 0.
func (f FrontMatter) Line(key string) int {
	for _, field := range f.Fields {
		if field.Key == key {
			return field.Line
		}
	}
	return 0
}

// ParseFrontMatter reads the header of a document, given as [File.Text] returns it.
func ParseFrontMatter(text string) FrontMatter {
	f, _ := parseFrontMatter(text)
	return f
}

// parseFrontMatter also reports whether all of the header could be read.
func parseFrontMatter(text string) (f FrontMatter, whole bool) {
	h := frontmatter.Parse(text)
	f = FrontMatter{Keys: h.Keys, BodyLine: h.BodyLine, Problem: h.Problem, Metadata: map[string]string{}}
	var description []string
	metadata := map[string][]string{}
	for _, field := range h.Fields {
		f.Fields = append(f.Fields, Field(field))
		switch top, rest, _ := strings.Cut(field.Key, "."); top {
		case "name":
			f.Name = cmp.Or(f.Name, field.Value)
		case "description":
			description = append(description, field.Value)
		case "allowed-tools", "allowed_tools", "allowedTools":
			f.AllowedTools = append(f.AllowedTools, splitTools(field.Value)...)
		case "metadata":
			if rest != "" {
				metadata[rest] = append(metadata[rest], field.Value)
			}
		}
	}
	f.Description = strings.Join(description, " ")
	for key, values := range metadata {
		f.Metadata[key] = strings.Join(values, ", ")
	}
	return f, !h.Refused
}

// splitTools splits at spaces and commas outside parentheses. The brackets and
// quotes of a list that did not parse go with them.
func splitTools(list string) []string {
	depth := 0
	return strings.FieldsFunc(list, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth = max(0, depth-1)
		}
		return depth == 0 && (unicode.IsSpace(r) || strings.ContainsRune(`,[]"'`, r))
	})
}
