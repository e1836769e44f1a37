package scrub

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
)

var (
	// assignment matches up to the value, in a shell, INI, TOML, YAML or source file.
	assignment = lazy.Regexp(`^\s*(?:-\s+)?(?:(?:export|set|const|let|var|ENV|ARG)\s+)?["']?((?://\S+:)?[$@]?[A-Za-z_][\w.:/-]*?)["']?(?:[ \t]*=>?[ \t]*|:[ \t]+|:$)`)
	// structure matches a line that holds no value.
	structure = lazy.Regexp(`^\s*(?:[-{}\[\](),;]*|\[+[\w .:"-]+\]+|-----[A-Z ]+-----)\s*$`)
	// element matches an XML element with text, or a pair of attributes for a key and its value.
	element = lazy.Regexp(`<([\w.:-]+)[^<>]*>([^<>\n]+)</|\b(?:key|name)="([^"]*)"\s+value="([^"]*)"|\b([\w-]+)="([^"]*)"`)
	// jsonToken matches a string, with the colon after it if it is a key, or a number.
	jsonToken = lazy.Regexp(`("(?:[^"\\]|\\.)*")(\s*:)?|-?\d[\d.eE+-]*`)
)

// document replaces values and keeps the syntax around them.
func (s *scrubber) document(text string) string {
	switch start := strings.TrimSpace(text) + " "; {
	case (start[0] == '{' || start[0] == '[') && json.Valid([]byte(text)):
		return s.json(text)
	case start[0] == '<' && s.kind == configuration && !strings.HasPrefix(start, "<?php"):
		return s.xml(text)
	}
	return s.lines(text)
}

func (s *scrubber) json(text string) string {
	key := ""
	return jsonToken().ReplaceAllStringFunc(text, func(token string) string {
		if name, isKey := strings.CutSuffix(token, ":"); isKey {
			key = strings.Trim(name, "\" \t\n")
			return token
		}
		value := token
		_ = json.Unmarshal([]byte(token), &value) // a number stays as it is written
		if now := s.value(key, value); now != value {
			quoted, _ := json.Marshal(now)
			return string(quoted)
		}
		return token
	})
}

func (s *scrubber) xml(text string) string {
	var b strings.Builder
	done := 0
	for _, m := range element().FindAllStringSubmatchIndex(text, -1) {
		at := slices.DeleteFunc(m[2:], func(i int) bool { return i < 0 }) // the key and the value
		b.WriteString(text[done:at[2]] + s.value(text[at[0]:at[1]], text[at[2]:at[3]]))
		done = at[3]
	}
	return b.String() + text[done:]
}

func (s *scrubber) lines(text string) string {
	var b strings.Builder
	for text != "" {
		line, _, _ := strings.Cut(text, "\n")
		scrubbed, used := s.line(line, text)
		b.WriteString(scrubbed)
		var more bool
		if text, more = strings.CutPrefix(text[used:], "\n"); more {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// line scrubs the first line of text, or several if a value runs on, and
// returns how much of text that was.
func (s *scrubber) line(line, text string) (scrubbed string, used int) {
	content := strings.TrimLeft(line, " \t")
	indent := line[:len(line)-len(content)]
	if structure().MatchString(line) {
		return line, len(line)
	}
	if content[0] == '#' || content[0] == ';' {
		if s.kind == secret {
			return indent + content[:1], len(line)
		}
		if comment := strings.TrimLeft(content, "#; \t"); comment != "" { // it may be a setting that was turned off
			scrubbed, _ = s.line(comment, comment)
			return line[:len(line)-len(comment)] + scrubbed, len(line)
		}
	}
	m := assignment().FindStringSubmatch(line)
	if m == nil || isRandom(m[1]) && strings.Trim(line[len(m[0]):], "=") == "" { // or it is the end of base64
		if item, ok := strings.CutPrefix(content, "- "); ok {
			indent, content = indent+"- ", item
		}
		return indent + s.value("", content), len(line)
	}
	scrubbed, used = s.assigned(m[1], text[len(m[0]):], len(indent))
	return m[0] + scrubbed, len(m[0]) + used
}

// assigned scrubs the value that text starts with, up to the end of its last line.
func (s *scrubber) assigned(key, text string, indent int) (scrubbed string, used int) {
	line, _, _ := strings.Cut(text, "\n")
	if line == "" || strings.Trim(line, "{[( ") == "" {
		return line, len(line)
	}
	if strings.Trim(line, "|>+- ") == "" { // a block scalar of YAML
		used = len(line)
		for next := range strings.Lines(text[min(used+1, len(text)):]) {
			if content := strings.TrimLeft(next, " \n"); content != "" && len(next)-len(content) <= indent {
				break
			}
			used += 1 + len(strings.TrimSuffix(next, "\n"))
		}
		if s.kind == secret || isSensitive(key) {
			return s.standIn(key, strings.TrimSpace(text[len(line):used])), used
		}
		return line, len(line)
	}

	open, value, end := splitQuoted(text)
	switch ext := path.Ext(s.name); {
	case open != "":
	case s.kind == configuration && slices.Contains(sourceExtensions, ext):
		return line, len(line) // an expression
	default:
		value, _, _ = strings.Cut(line, " #")
		value = strings.TrimRight(value, " \t")
		end = len(value)
	}
	rest, _, _ := strings.Cut(text[end:], "\n")
	used = end + len(rest)
	if s.kind == secret && !structure().MatchString(rest) {
		rest = ""
	}
	return open + s.value(key, value) + open + rest, used
}

var sourceExtensions = strings.Fields(".py .js .mjs .cjs .ts .jsx .tsx .rb .php .go .rs .java .kt .cs .swift .ex .exs .lua")

// splitQuoted returns the quotation mark that text starts with, what it
// encloses, and where that ends. The mark is "" if there is none or it is not closed.
func splitQuoted(text string) (mark, value string, end int) {
	for _, mark := range []string{`"""`, `'''`, `"`, `'`, "`"} {
		if !strings.HasPrefix(text, mark) {
			continue
		}
		for i := len(mark); i < len(text); i++ {
			if text[i] == '\\' && mark[0] == '"' {
				i++
			} else if strings.HasPrefix(text[i:], mark) {
				return mark, text[len(mark):i], i + len(mark)
			}
		}
		break
	}
	return "", "", 0
}
