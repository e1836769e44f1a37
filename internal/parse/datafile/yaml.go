package datafile

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML reads YAML. The members of all its documents make one object.
func YAML(text string) (top Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var r yamlReader
	for err == nil {
		var document yaml.Node
		if err = decoder.Decode(&document); errors.Is(err, io.EOF) {
			return top, nil
		}
		for _, content := range document.Content {
			var n Node
			n, err = r.value(content, 0)
			top.List, top.Children = n.List, append(top.Children, n.Children...)
		}
	}
	return top, err
}

// FromYAML converts YAML that is already parsed, and starts after so many lines of its file.
func FromYAML(n *yaml.Node, after int) (Node, error) {
	return (&yamlReader{after: after}).value(n, 0)
}

type yamlReader struct {
	after int
	count counter
	bytes int // of the scalars so far, which aliases can repeat
}

func (r *yamlReader) value(y *yaml.Node, depth int) (Node, error) {
	if y.Alias != nil {
		y = y.Alias
	}
	if r.bytes += len(y.Value); r.count.add(depth) != nil || r.bytes > maxBytes {
		return Node{}, ErrLimit
	}
	n := Node{Line: r.after + y.Line, List: y.Kind == yaml.SequenceNode}
	if y.Kind == yaml.ScalarNode && y.Tag != "!!null" {
		n.Text = strings.TrimRight(y.Value, "\n")
	}
	if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		n.Line++
	}
	for i := 0; i < len(y.Content); i++ {
		var key Node
		if !n.List && i+1 < len(y.Content) {
			key, _ = r.value(y.Content[i], depth+1) // past a bound, its value fails too
			i++
		}
		child, err := r.value(y.Content[i], depth+1)
		if child.Key = key.Text; child.Key == "<<" {
			n.Children = append(merged(child), n.Children...)
		} else {
			n.Children = append(n.Children, child)
		}
		if err != nil {
			return n, err
		}
	}
	return n, nil
}

// merged returns the members that a merge key brings in, from one object or a list of them.
func merged(n Node) (members []Node) {
	if !n.List {
		return n.Children
	}
	for _, object := range n.Children {
		members = append(members, object.Children...)
	}
	return members
}
