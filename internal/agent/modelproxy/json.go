package modelproxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	maxDepth  = 100
	maxValues = 200_000
)

type kind byte

const (
	literal kind = iota // a number, true, false or null
	str
	array
	object
)

// A value is parsed JSON. Unlike a struct or a map it matches keys exactly,
// keeps their order and rejects duplicates, so the proxy and the service cannot
// parse a request differently. The accessors of a nil value return zero values.
type value struct {
	kind  kind
	text  string
	keys  []string // of an object, one for each item
	items []*value
}

var (
	errMalformed    = errors.New("a body that is not one JSON object")
	errComplex      = errors.New("a body that is too deep or has too many parts")
	errDuplicateKey = errors.New("a body with a key given twice")
)

// parse reads a JSON object.
func parse(data []byte) (*value, error) {
	p := parser{Decoder: json.NewDecoder(bytes.NewReader(data))}
	p.UseNumber()
	v, err := p.value(0)
	if err != nil {
		return nil, err
	}
	if _, err := p.Token(); !errors.Is(err, io.EOF) || v.kind != object {
		return nil, errMalformed
	}
	return v, nil
}

type parser struct {
	*json.Decoder
	values int
}

func (p *parser) value(depth int) (*value, error) {
	if p.values++; p.values > maxValues || depth > maxDepth {
		return nil, errComplex
	}
	token, err := p.Token()
	if err != nil {
		return nil, errMalformed
	}
	switch token := token.(type) {
	case string:
		return text(token), nil
	case json.Number:
		return &value{text: token.String()}, nil
	case bool:
		return &value{text: strconv.FormatBool(token)}, nil
	case json.Delim:
		if token == '{' {
			return p.members(&value{kind: object}, depth)
		}
		return p.members(&value{kind: array}, depth)
	}
	return &value{text: "null"}, nil
}

func (p *parser) members(v *value, depth int) (*value, error) {
	for p.More() {
		if v.kind == object {
			token, _ := p.Token()
			key, ok := token.(string)
			if !ok {
				return nil, errMalformed
			}
			v.keys = append(v.keys, key)
		}
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		v.items = append(v.items, item)
	}
	if _, err := p.Token(); err != nil {
		return nil, errMalformed
	}
	if len(slices.Compact(slices.Sorted(slices.Values(v.keys)))) < len(v.keys) {
		return nil, errDuplicateKey
	}
	return v, nil
}

func text(s string) *value { return &value{kind: str, text: s} }

func number(n int) *value { return &value{text: strconv.Itoa(n)} }

// get follows a path of keys.
func (v *value) get(path ...string) *value {
	for _, key := range path {
		if v == nil {
			break
		}
		i := slices.Index(v.keys, key)
		if i < 0 {
			return nil
		}
		v = v.items[i]
	}
	return v
}

// set gives an object a member, or takes it away if to is nil.
func (v *value) set(key string, to *value) {
	switch i := slices.Index(v.keys, key); {
	case i >= 0 && to == nil:
		v.keys, v.items = slices.Delete(v.keys, i, i+1), slices.Delete(v.items, i, i+1)
	case i >= 0:
		v.items[i] = to
	case to != nil:
		v.keys, v.items = append(v.keys, key), append(v.items, to)
	}
}

func (v *value) is(word string) bool { return v != nil && v.kind == literal && v.text == word }

func (v *value) str(path ...string) string {
	if v = v.get(path...); v != nil && v.kind == str {
		return v.text
	}
	return ""
}

// count returns the integer at path, clamped so that sums cannot overflow.
func (v *value) count(path ...string) int {
	if v = v.get(path...); v != nil && v.kind == literal {
		n, _ := strconv.Atoi(v.text)
		return min(max(n, 0), 1<<28)
	}
	return 0
}

func (v *value) list(path ...string) []*value {
	if v = v.get(path...); v != nil && v.kind == array {
		return v.items
	}
	return nil
}

// plainText returns the text of a string or of a list of parts, and names the parts that are not text.
func (v *value) plainText() string {
	var lines []string
	for _, part := range v.list() {
		if part.get("text") != nil {
			lines = append(lines, part.str("text"))
		} else {
			lines = append(lines, "["+part.str("type")+"]")
		}
	}
	return v.str() + strings.Join(lines, "\n")
}

// rewrite changes every string and key.
func (v *value) rewrite(change func(string) string) {
	if v.kind == str {
		v.text = change(v.text)
	}
	for i, key := range v.keys {
		v.keys[i] = change(key)
	}
	for _, item := range v.items {
		item.rewrite(change)
	}
}

// encode writes v on one line. It escapes no more than it must, so that a decoy can be found in it.
func (v *value) encode() []byte {
	var out bytes.Buffer
	quoter := json.NewEncoder(&out)
	quoter.SetEscapeHTML(false)
	quote := func(s string) {
		_ = quoter.Encode(s)
		out.Truncate(out.Len() - len("\n"))
	}
	var write func(*value)
	write = func(v *value) {
		switch v.kind {
		case literal:
			out.WriteString(v.text)
		case str:
			quote(v.text)
		default:
			brackets := "[]"
			if v.kind == object {
				brackets = "{}"
			}
			out.WriteByte(brackets[0])
			for i, item := range v.items {
				if i > 0 {
					out.WriteByte(',')
				}
				if v.kind == object {
					quote(v.keys[i])
					out.WriteByte(':')
				}
				write(item)
			}
			out.WriteByte(brackets[1])
		}
	}
	if v != nil {
		write(v)
	}
	return out.Bytes()
}
