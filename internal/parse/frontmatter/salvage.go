package frontmatter

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// salvage makes a mapping of a header that is not valid YAML. Each top-level
// key is parsed alone, so one fault spoils one key, and that key is then read
// by its indentation.
func salvage(source string) *yaml.Node {
	top := &yaml.Node{Kind: yaml.MappingNode}
	lines := strings.Split(source, "\n")
	for start, end := 0, 0; start < len(lines); start = end {
		for end = start + 1; end < len(lines) && !opensKey(lines[end]); {
			end++
		}
		part, err := mapping(strings.Join(lines[start:end], "\n"))
		if err != nil {
			part = outline(lines[start:end])
		}
		shift(part, start)
		top.Content = append(top.Content, part.Content...)
	}
	return top
}

func opensKey(line string) bool {
	_, _, ok := keyValue(line)
	return ok && !strings.ContainsAny(line[:1], " \t-#")
}

func keyValue(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	key = unquote(strings.TrimSpace(key))
	ok = ok && key != "" && !strings.ContainsAny(key, " \t") && !strings.HasPrefix(value, "/")
	return key, strings.TrimSpace(value), ok
}

func shift(n *yaml.Node, lines int) {
	n.Line += lines
	for _, child := range n.Content {
		shift(child, lines)
	}
}

// outline reads lines by indentation alone. A value is the rest of its line,
// with the deeper lines that follow it, whatever characters they hold.
func outline(lines []string) *yaml.Node {
	type level struct {
		indent int
		node   *yaml.Node
	}
	top := &yaml.Node{Kind: yaml.MappingNode}
	stack := []level{{-1, top}}
	// open starts a collection under key, in the innermost one.
	open := func(key string, indent int) {
		n := &yaml.Node{Kind: yaml.MappingNode}
		add(stack[len(stack)-1].node, key, n)
		stack = append(stack, level{indent, n})
	}
	for i := 0; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i])
		if text == "" || text[0] == '#' {
			continue
		}
		// Columns are doubled, so that an item can sit under a key in its own column.
		column := indentOf(lines[i])
		text, item := strings.CutPrefix(text, "- ")
		indent := 2 * column
		if item {
			indent++
			column += 2
		}
		for stack[len(stack)-1].indent >= indent {
			stack = stack[:len(stack)-1]
		}
		key, value, ok := keyValue(text)
		if !ok {
			add(stack[len(stack)-1].node, "", &yaml.Node{Kind: yaml.ScalarNode, Value: unquote(text), Line: i + 1})
			continue
		}
		if item {
			open("", indent)
		}
		if value == "" {
			open(key, 2*column)
			continue
		}
		n, used := scalar(value, lines[i+1:], column, key == "description")
		n.Line = i + 1
		add(stack[len(stack)-1].node, key, n)
		i += used
	}
	return top
}

// add puts a value in a collection. One whose first value has no key is a list.
func add(to *yaml.Node, key string, value *yaml.Node) {
	if key == "" && len(to.Content) == 0 {
		to.Kind = yaml.SequenceNode
	}
	pair := []*yaml.Node{{Kind: yaml.ScalarNode, Value: key}, value}
	switch {
	case to.Kind == yaml.MappingNode:
		to.Content = append(to.Content, pair...)
	case key == "":
		to.Content = append(to.Content, value)
	default:
		to.Content = append(to.Content, &yaml.Node{Kind: yaml.MappingNode, Content: pair})
	}
}

// scalar joins a value with the lines that continue it, and counts those. A
// deeper line that looks like a key is one, except in a block or in prose.
func scalar(value string, after []string, column int, prose bool) (n *yaml.Node, used int) {
	block := len(value) <= 3 && strings.ContainsAny(value[:1], "|>")
	parts := []string{value}
	for _, line := range after {
		text := strings.TrimSpace(line)
		_, _, key := keyValue(strings.TrimPrefix(text, "- "))
		if text != "" && indentOf(line) <= column || key && !block && !prose {
			break
		}
		parts = append(parts, text)
	}
	n = &yaml.Node{Kind: yaml.ScalarNode, Value: unquote(strings.TrimSpace(strings.Join(parts, " ")))}
	if block {
		n.Style, n.Value = yaml.LiteralStyle, strings.Join(parts[1:], "\n")
	}
	return n, len(parts) - 1
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// unquote undoes quotes that enclose all of s, and their escapes if it can.
func unquote(s string) string {
	if len(s) < 2 || s[0] != s[len(s)-1] || s[0] != '"' && s[0] != '\'' {
		return s
	}
	if n, err := mapping("k: " + s); err == nil && len(n.Content) == 2 {
		return n.Content[1].Value
	}
	return s[1 : len(s)-1]
}
