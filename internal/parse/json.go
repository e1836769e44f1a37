package parse

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// A node is a JSON value that knows its line.
type node struct {
	key      string // in its object
	text     string // of a string
	line     int
	list     bool
	children []node
}

// get returns the last member with one of these keys, as JavaScript would keep it.
func (n node) get(keys ...string) node {
	for _, child := range slices.Backward(n.children) {
		if slices.Contains(keys, child.key) {
			return child
		}
	}
	return node{}
}

func (n node) arguments() string {
	var b strings.Builder
	for _, arg := range n.get("args").children {
		b.WriteString(" " + quote(arg.text))
	}
	return b.String()
}

// parseJSON returns as much of a document as comes before its first error,
// and reports whether it stayed within the bound on values.
func parseJSON(text string) (top node, whole bool) {
	const maxDepth = 32 // anything deeper is passed over
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	lines := lineCounter{text: text, line: 1}
	values := 0
	var value func(depth int) (node, error)
	value = func(depth int) (node, error) {
		if values++; values > maxMarks {
			return node{}, io.ErrShortBuffer
		}
		if depth > maxDepth {
			return node{}, dec.Decode(new(json.RawMessage))
		}
		token, err := dec.Token()
		n := node{line: lines.at(int(dec.InputOffset())), list: token == json.Delim('[')}
		n.text, _ = token.(string)
		if !n.list && token != json.Delim('{') {
			return n, err
		}
		for err == nil && dec.More() {
			var key, child node
			if !n.list {
				if key, err = value(0); err != nil {
					break
				}
			}
			child, err = value(depth + 1)
			child.key = key.text
			n.children = append(n.children, child)
		}
		if err == nil {
			_, err = dec.Token()
		}
		return n, err
	}
	top, _ = value(0)
	return top, values <= maxMarks
}
