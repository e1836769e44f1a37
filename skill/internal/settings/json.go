package settings

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/tidwall/jsonc"

	"github.com/skilltest/skilltest/internal/host/lazy"
)

var json5Tokens = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//.*|/\*(?s:.*?)\*/|[A-Za-z_$][\w$]*\s*:`)

// fromJSON5 puts double quotes round the bare keys and single-quoted strings of JSON5.
func fromJSON5(text string) string {
	requote := strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`)
	return json5Tokens().ReplaceAllStringFunc(text, func(token string) string {
		switch token[0] {
		case '"', '/':
			return token
		case '\'':
			return `"` + requote.Replace(token[1:len(token)-1]) + `"`
		}
		key := strings.TrimRight(token, ": \t\n")
		return `"` + key + `"` + token[len(key):]
	})
}

// Select returns a JSON object with only some of its members, each on its
// original line. A pattern is a path of keys, such as "projects/*/mcpServers".
// The rest is skipped over, so the text may be of any size.
func Select(text string, patterns []string) (selected string, ok bool) {
	if strings.TrimSpace(text) == "" {
		return "", true
	}
	return selectMembers(string(jsonc.ToJSON([]byte(text))), patterns) // dropping comments moves nothing
}

func selectMembers(text string, patterns []string) (selected string, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	if first, err := decoder.Token(); err != nil || first != json.Delim('{') {
		return "", false
	}
	var b strings.Builder
	done, comma := 0, ""
	for decoder.More() {
		var value json.RawMessage
		token, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return "{" + b.String() + "}", false
		}
		key, _ := token.(string)
		kept := selectMember(key, string(value), patterns)
		if kept == "" {
			continue
		}
		start := int(decoder.InputOffset()) - len(value)
		b.WriteString(comma + lineBreaks(text[done:start]) + quote(key) + ":" + kept)
		done, comma = start+len(value), ","
	}
	_, err := decoder.Token()
	return "{" + b.String() + lineBreaks(text[done:]) + "}", err == nil
}

// selectMember returns as much of a member's value as the patterns ask for, or "".
func selectMember(key, value string, patterns []string) string {
	var inner []string
	for _, pattern := range patterns {
		first, rest, deeper := strings.Cut(pattern, "/")
		if matched, _ := path.Match(first, key); !matched && first != "*" {
			continue
		}
		if !deeper {
			return value
		}
		inner = append(inner, rest)
	}
	if len(inner) == 0 {
		return ""
	}
	selected, _ := selectMembers(value, inner) // what is no object has no members
	return selected
}

func lineBreaks(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }
