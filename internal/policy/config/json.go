package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/fault/typo"
)

// A value is a piece of JSON that knows its place. Decoding into a struct
// would lose the line, and let a repeated key or one in another case pass.
type value struct {
	key    string // dotted, from the top of the file
	offset int
	raw    json.RawMessage
}

// keys holds what to do with each key that an object may have.
type keys map[string]func(value) error

func (l layer) parse() (value, error) {
	root := value{offset: len(l.text) - len(bytes.TrimLeft(l.text, " \t\r\n"))}
	if root.offset == len(l.text) {
		return root, l.invalid(value{}, "the file is empty", "write {} for no settings")
	}
	err := json.Unmarshal(l.text, &root.raw)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = l.invalid(value{offset: max(int(syntax.Offset)-1, 0)}, "this is not JSON: "+err.Error(),
			"JSON has double quotes, no comments, and no comma before a closing bracket")
	}
	return root, err
}

func (l layer) position(v value) string {
	return fmt.Sprintf("%s:%d", l.path, 1+bytes.Count(l.text[:v.offset], []byte("\n")))
}

func (l layer) invalid(v value, cause, fix string) error {
	return fault.New(fault.InvalidConfig, l.position(v)+": "+cause, fix)
}

// typeError is the error for a value of the wrong type or range.
func (l layer) typeError(v value, what, example string) error {
	return l.invalid(v, cmp.Or(v.key, "the configuration")+" must be "+what, "for example: "+example)
}

// eachMember calls visit for the members of an object or the elements of a list.
func eachMember(v value, visit func(name string, member value) error) error {
	d := json.NewDecoder(bytes.NewReader(v.raw))
	if _, err := d.Token(); err != nil {
		return err
	}
	for i := 0; d.More(); i++ {
		name, member := "", value{key: fmt.Sprintf("%s[%d]", v.key, i)}
		if v.raw[0] == '{' {
			token, err := d.Token()
			if err != nil {
				return err
			}
			name, _ = token.(string)
			member.key = strings.TrimPrefix(v.key+"."+name, ".")
		}
		if err := d.Decode(&member.raw); err != nil {
			return err
		}
		member.offset = v.offset + int(d.InputOffset()) - len(member.raw)
		if err := visit(name, member); err != nil {
			return err
		}
	}
	return nil
}

func (l layer) object(v value, known keys) error {
	if v.raw[0] != '{' {
		return l.typeError(v, "an object", "{}")
	}
	seen := map[string]value{}
	return eachMember(v, func(name string, member value) error {
		if first, repeated := seen[name]; repeated {
			return l.invalid(member, member.key+" is given twice", "keep this one or the one at "+l.position(first))
		}
		seen[name] = member
		if take, ok := known[name]; ok {
			return take(member)
		}
		names := slices.Sorted(maps.Keys(known))
		fix := "the keys here are: " + strings.Join(names, ", ")
		if section := l.sectionOf(name); section != "" {
			fix = fmt.Sprintf("move it into %q", section)
		}
		return l.invalid(member, fmt.Sprintf("unknown key %.80q%s", member.key, typo.Suggest(name, names)), fix)
	})
}

func (l layer) list(v value, example string, take func(value) error) error {
	if v.raw[0] != '[' {
		return l.typeError(v, "a list", "["+example+"]")
	}
	return eachMember(v, func(_ string, element value) error { return take(element) })
}

// nonBlank returns a string that is not blank, without the space around it.
func (l layer) nonBlank(v value, example string) (string, error) {
	var s string
	if json.Unmarshal(v.raw, &s) != nil || strings.TrimSpace(s) == "" {
		return "", l.typeError(v, "a string that is not empty", strconv.Quote(example))
	}
	return strings.TrimSpace(s), nil
}

func (l layer) choice(v value, choices ...string) (string, error) {
	s, _ := l.nonBlank(v, "")
	if s = strings.ToLower(s); !slices.Contains(choices, s) {
		example, slip := typo.Nearest(s, choices)
		if !slip {
			example = choices[0]
		}
		return "", l.typeError(v, "one of "+strings.Join(choices, ", "), strconv.Quote(example))
	}
	return s, nil
}

func (l layer) boolean(v value) (bool, error) {
	if s := string(v.raw); s == "true" || s == "false" {
		return s == "true", nil
	}
	return false, l.invalid(v, v.key+" must be true or false", "write it in lower case, without quotes")
}

func (l layer) number(v value, least, example int) (int, error) {
	n, err := strconv.ParseFloat(string(v.raw), 64)
	if err != nil || n != math.Trunc(n) || n < float64(least) || n > math.MaxInt32 {
		return 0, l.typeError(v, fmt.Sprintf("a whole number from %d to %d, without quotes", least, math.MaxInt32), strconv.Itoa(example))
	}
	return int(n), nil
}
