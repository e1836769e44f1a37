package frontmatter

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A walker flattens nodes into a Header. Every visit is paid for from a budget,
// which ends both bombs and aliases that contain themselves.
type walker struct {
	*Header
	offset int // of YAML's lines in the file
	budget int // roughly in bytes
}

// visit pays for a node, and returns it past any alias, or nil if it cannot.
func (w *walker) visit(n *yaml.Node, cost int) *yaml.Node {
	if n.Alias != nil {
		n = n.Alias
	}
	if w.budget -= 16 + cost + len(n.Value); w.budget < 0 {
		return nil
	}
	return n
}

// pairs yields a mapping's keys and values, with those that it merges.
func (w *walker) pairs(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for queue := []*yaml.Node{n}; len(queue) > 0; queue = queue[1:] {
			m := queue[0]
			if m = w.visit(m, 0); m == nil {
				return
			}
			if w.budget -= len(m.Content); m.Kind == yaml.SequenceNode {
				queue = append(queue, m.Content...)
				continue
			}
			for i := 0; i+1 < len(m.Content); i += 2 {
				key, value := w.visit(m.Content[i], 0), w.visit(m.Content[i+1], 0)
				switch {
				case key == nil || value == nil:
					return
				case key.Value == "<<":
					queue = append(queue, value)
				case !yield(key.Value, value):
					return
				}
			}
		}
	}
}

// top reads the plain values before anything nested, so that a
// bomb cannot use up the budget ahead of them.
func (w *walker) top(n *yaml.Node) {
	var nested []func()
	for key, value := range w.pairs(n) {
		w.Keys = append(w.Keys, key)
		switch {
		case key == "hooks": // only in the Tree
		case value.Kind == yaml.ScalarNode:
			w.fields(key, value)
		default:
			nested = append(nested, func() { w.fields(key, value) })
		}
	}
	for _, read := range nested {
		read()
	}
}

func (w *walker) fields(key string, n *yaml.Node) {
	if n = w.visit(n, len(key)); n == nil {
		return
	}
	switch n.Kind {
	case yaml.MappingNode:
		for inner, value := range w.pairs(n) {
			w.fields(key+"."+inner, value)
		}
	case yaml.SequenceNode:
		for _, item := range n.Content {
			w.fields(key, item)
		}
	default:
		if value := strings.TrimSpace(n.Value); value != "" && n.Tag != "!!null" {
			w.Fields = append(w.Fields, Field{Key: key, Value: value, Line: w.line(n)})
		}
	}
}

// line returns the line of the file on which a scalar's text starts.
func (w *walker) line(n *yaml.Node) int {
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return w.offset + n.Line + 1
	}
	return w.offset + n.Line
}
