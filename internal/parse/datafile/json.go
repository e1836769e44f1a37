package datafile

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/jsonc"
)

// JSON reads JSON, with the comments and trailing commas that editors allow.
func JSON(text string) (Node, error) {
	if strings.TrimSpace(text) == "" {
		return Node{}, nil
	}
	r := jsonReader{decoder: json.NewDecoder(bytes.NewReader(jsonc.ToJSON([]byte(text)))), lines: Lines{Text: text}}
	r.decoder.UseNumber()
	return r.value(0)
}

type jsonReader struct {
	decoder *json.Decoder
	lines   Lines
	count   counter
}

func (r *jsonReader) value(depth int) (Node, error) {
	if err := r.count.add(depth); err != nil {
		return Node{}, err
	}
	token, err := r.decoder.Token()
	n := Node{Line: r.lines.At(int(r.decoder.InputOffset())), List: token == json.Delim('[')}
	switch token := token.(type) {
	case string:
		n.Text = token
	case json.Number:
		n.Text = token.String()
	case bool:
		n.Text = strconv.FormatBool(token)
	case json.Delim:
		err = r.members(&n, depth)
	}
	return n, err
}

func (r *jsonReader) members(n *Node, depth int) (err error) {
	for r.decoder.More() {
		var key Node
		if !n.List {
			if key, err = r.value(depth); err != nil {
				return err
			}
		}
		child, err := r.value(depth + 1)
		child.Key = key.Text
		if n.Children = append(n.Children, child); err != nil {
			return err
		}
	}
	_, err = r.decoder.Token()
	return err
}
