package parse

import (
	"strings"

	"github.com/skilltest/skilltest/internal/parse/datafile"
	"github.com/skilltest/skilltest/internal/parse/frontmatter"
)

// prompt reads Markdown that an agent loads: a SKILL.md, a command or an agent's instructions.
func (f *finder) prompt(text string) {
	front := frontmatter.Parse(text)
	if front.Refused {
		f.giveUp(front.Problem)
	}
	body := f.header(text, front, Hook)
	if header := text[:len(text)-len(body)]; front.Problem != "" && strings.Contains(header, "```") {
		f.markdown(header, place{line: 1}) // an agent may show a broken header as text
	}
	f.markdown(body, place{line: front.BodyLine})
	commands := loadTime(text)
	if len(commands) == maxLoadTime {
		f.giveUp("it has too many load-time commands to read")
	}
	for i := range commands {
		commands[i].inShell(front.Tree.Get("shell").Text)
	}
	f.mergeLoadTime(commands)
}

// document reads any other Markdown. Nothing in it runs by itself.
func (f *finder) document(text string) {
	front := frontmatter.Parse(text)
	if front.Problem != "" || len(front.Keys) == 0 { // perhaps just text between two rules
		front = frontmatter.Header{BodyLine: 1}
	}
	f.markdown(f.header(text, front, Named), place{line: front.BodyLine})
}

// header adds the commands and the prose of the front matter, and returns the text after it.
func (f *finder) header(text string, front frontmatter.Header, kind Kind) (body string) {
	f.declared(front.Tree, declaration{kind: kind, header: true})
	for number := 1; number < front.BodyLine; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if comment, ok := strings.CutPrefix(line, "#"); ok {
			f.prose(comment, place{line: number, comment: true})
		}
	}
	return text
}

// tomlPrompt reads a command of Gemini's, which runs each !{…} in its prompt.
func (f *finder) tomlPrompt(text string) {
	top, err := datafile.Parse(".toml", text)
	if err != nil {
		f.giveUp("an agent loads this command, and it cannot be read whole: " + err.Error())
	}
	for _, n := range top.Children {
		if n.Key != "prompt" {
			f.declared(datafile.Node{Children: []datafile.Node{n}}, declaration{kind: Hook, header: true})
			continue
		}
		if source := text[max(strings.Index(text, "prompt"), 0):]; strings.Contains(source[:min(len(source), len(`prompt = """`)+1)], "\n") {
			n.Line++ // a string of several lines starts on the next
		}
		f.markdown(n.Text, place{line: n.Line})
		lines := datafile.Lines{Text: n.Text, After: n.Line - 1}
		for at := 0; !f.full(); {
			i := strings.Index(n.Text[at:], "!{")
			if i < 0 {
				break
			}
			start := at + i + len("!{")
			at = start + closingBrace(n.Text[start:])
			command := strings.ReplaceAll(n.Text[start:at], "{{args}}", "$ARGUMENTS")
			f.declare(declaration{}, Snippet{Kind: LoadTime, Lang: Shell, Line: lines.At(start), Text: command})
		}
	}
}

// closingBrace returns the offset of the brace that closes one before text, or its length.
func closingBrace(text string) int {
	open := 1
	for i := range len(text) {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i
			}
		}
	}
	return len(text)
}
