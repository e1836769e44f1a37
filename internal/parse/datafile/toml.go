package datafile

import "github.com/pelletier/go-toml/v2/unstable"

// TOML reads TOML. A table header continues the object before it if that has
// the same key, so a table that is opened twice may appear twice.
func TOML(text string) (top Node, err error) {
	r := tomlReader{lines: Lines{Text: text}}
	r.parser.Reset([]byte(text))
	table, depth := &top, 0
	for err == nil && r.parser.NextExpression() {
		e := r.parser.Expression()
		if e.Kind == unstable.KeyValue {
			err = r.member(table, e, depth)
			continue
		}
		if table, depth, err = r.enter(&top, e.Key(), 0); e.Kind == unstable.ArrayTable {
			table.List, table.Children = true, append(table.Children, Node{Line: r.line})
			table = &table.Children[len(table.Children)-1]
		}
	}
	if err == nil {
		err = r.parser.Error()
	}
	return top, err
}

type tomlReader struct {
	parser unstable.Parser
	lines  Lines
	line   int // of the last key
	count  counter
}

// enter returns the node that a dotted key leads to, adding what is missing.
func (r *tomlReader) enter(n *Node, keys unstable.Iterator, depth int) (*Node, int, error) {
	for keys.Next() {
		depth++
		if err := r.count.add(depth); err != nil {
			return n, depth, err
		}
		if n.List && len(n.Children) > 0 {
			n = &n.Children[len(n.Children)-1]
		}
		key := string(keys.Node().Data)
		r.line = r.lines.At(int(keys.Node().Raw.Offset))
		if len(n.Children) == 0 || n.Children[len(n.Children)-1].Key != key {
			n.Children = append(n.Children, Node{Key: key, Line: r.line})
		}
		n = &n.Children[len(n.Children)-1]
	}
	return n, depth, nil
}

func (r *tomlReader) member(object *Node, pair *unstable.Node, depth int) error {
	n, depth, err := r.enter(object, pair.Key(), depth)
	if err != nil {
		return err
	}
	return r.value(n, pair.Value(), depth)
}

func (r *tomlReader) value(n *Node, v *unstable.Node, depth int) (err error) {
	if n.List = v.Kind == unstable.Array; !n.List && v.Kind != unstable.InlineTable {
		n.Text = string(v.Data)
		return nil
	}
	for children := v.Children(); err == nil && children.Next(); {
		if !n.List {
			err = r.member(n, children.Node(), depth)
		} else if err = r.count.add(depth + 1); err == nil {
			n.Children = append(n.Children, Node{Line: r.line})
			err = r.value(&n.Children[len(n.Children)-1], children.Node(), depth+1)
		}
	}
	return err
}
