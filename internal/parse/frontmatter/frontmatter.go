// Package frontmatter reads the YAML header of a Markdown file, whether or not
// it is valid: agents load a skill either way.
package frontmatter

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// maxBytes bounds the header. Real ones are a thousandth of this.
const maxBytes = 1 << 20

// A Header is what front matter holds. Lines are those of the file.
type Header struct {
	Keys     []string
	Fields   []Field
	Tree     datafile.Node // all of it, hooks too
	BodyLine int
	Problem  string // why it is not valid, or ""
	Refused  bool   // it was too large or too deep to read to the end
}

// A Field is a scalar and the dotted path of keys that leads to it.
type Field struct {
	Key, Value string
	Line       int
}

// Parse reads the header at the start of text, which has LF line ends.
func Parse(text string) Header {
	source, first, body, err := split(text)
	h := Header{BodyLine: body}
	if len(source) > maxBytes {
		return Header{BodyLine: 1, Refused: true, Problem: fmt.Sprintf("the front matter is larger than %d bytes", maxBytes)}
	}
	w := walker{Header: &h, offset: first - 1, budget: 2*len(source) + maxBytes}
	top, yamlErr := mapping(source)
	if yamlErr != nil {
		top, err = salvage(source), fmt.Errorf("the front matter is not valid: %w", yamlErr)
	}
	if err != nil {
		h.Problem = err.Error()
	}
	w.top(top)
	if yamlErr != nil && strings.Contains(yamlErr.Error(), "exceeded max depth") { // the library's limit, and not an agent's
		h.Refused = true
	}
	if h.Tree, err = datafile.FromYAML(top, w.offset); w.budget < 0 || err != nil {
		h.Refused, h.Problem = true, "the front matter expands too far, as a YAML bomb does"
	}
	return h
}

// split returns the YAML, its first line and the first line of the body.
func split(text string) (source string, first, body int, err error) {
	number, offset, start := 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		switch trimmed := strings.TrimRight(line, " \t\n"); {
		case first == 0 && trimmed == "---":
			first, start = number+1, offset+len(line)
		case first == 0 && trimmed != "":
			return "", 1, 1, nil
		case trimmed == "---":
			return text[start:offset], first, number + 1, nil
		}
		offset += len(line)
	}
	if first == 0 {
		return "", 1, 1, nil
	}
	// An agent may take it for a header or for text, so it is read as both.
	source, _, _ = strings.Cut(text[start:], "\n\n")
	return source, first, 1, errors.New("the front matter is never closed by ---")
}

// mapping parses YAML into nodes, which leaves aliases unexpanded.
func mapping(source string) (*yaml.Node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		return nil, err
	}
	if len(doc.Content) == 0 {
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	}
	if doc.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it is not a mapping of keys to values")
	}
	return doc.Content[0], nil
}
