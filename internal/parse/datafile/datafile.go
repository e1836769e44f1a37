// Package datafile reads JSON, YAML and TOML into one tree of values that know
// their lines, so that a manifest is judged alike in any of them.
package datafile

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// The bounds on one file.
const (
	maxDepth  = 64
	maxValues = 1 << 17
	maxBytes  = 4 << 20
)

// ErrLimit is the error for a file that is too large or too deep to read whole.
var ErrLimit = errors.New("it is larger than 4 MiB, or has more than 131,072 values or 64 levels")

// A Node is a scalar, a list or an object. An object keeps every member with a
// repeated key, since parsers differ on which of them counts.
type Node struct {
	Key      string // in the object that holds it
	Text     string // of a scalar
	Line     int
	List     bool
	Children []Node
}

// Get returns the last member with one of the keys, or the zero Node.
func (n Node) Get(keys ...string) Node {
	for _, child := range slices.Backward(n.Children) {
		if slices.Contains(keys, child.Key) {
			return child
		}
	}
	return Node{}
}

// Texts returns the node's own text, or that of each of its children.
func (n Node) Texts() (texts []string) {
	if n.Text != "" {
		return []string{n.Text}
	}
	for _, child := range n.Children {
		texts = append(texts, child.Text)
	}
	return texts
}

var parsers = map[string]func(string) (Node, error){
	".json": JSON, ".jsonc": JSON, ".yaml": YAML, ".yml": YAML, ".toml": TOML,
}

// Is reports whether a file's name is that of a data file.
func Is(name string) bool { return parsers[strings.ToLower(path.Ext(name))] != nil }

// Parse reads a file in the format that its name gives, or else as JSON. With
// an error, it returns whatever came before the fault.
func Parse(name, text string) (Node, error) {
	if len(text) > maxBytes {
		return Node{}, ErrLimit
	}
	if parse := parsers[strings.ToLower(path.Ext(name))]; parse != nil {
		return parse(text)
	}
	return JSON(text)
}

// A counter holds a tree to the bounds as it is built.
type counter int

func (c *counter) add(depth int) error {
	if *c++; *c > maxValues || depth > maxDepth {
		return ErrLimit
	}
	return nil
}

// Lines turns offsets in a text into line numbers. It is quick when they come in order.
type Lines struct {
	Text  string
	After int // the lines of the file that precede Text

	offset, breaks int
}

// At returns the line of an offset, counting from 1.
func (c *Lines) At(offset int) int {
	offset = min(offset, len(c.Text))
	if offset >= c.offset {
		c.breaks += strings.Count(c.Text[c.offset:offset], "\n")
	} else {
		c.breaks -= strings.Count(c.Text[offset:c.offset], "\n")
	}
	c.offset = offset
	return c.After + c.breaks + 1
}
