package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/skill"
)

// lifecycleScripts are those that installing a package runs, in that order.
var lifecycleScripts = []string{"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"}

// lifecycle adds the scripts of a package.json that run on installation.
func (f *finder) lifecycle(text string) {
	for _, scripts := range f.json(text).children {
		for _, s := range scripts.children {
			if scripts.key == "scripts" && s.text != "" && slices.Contains(lifecycleScripts, s.key) {
				f.Snippets = append(f.Snippets, Snippet{Kind: Lifecycle, Lang: Shell, File: f.file, Line: s.line, Text: s.text, Event: s.key})
			}
		}
	}
}

// manifest adds the hooks and the MCP servers of a plugin's JSON file. Agents
// differ in whether they wrap them in a key, so their shape decides: an event
// has a list, and a server an object.
func (f *finder) manifest(text string) {
	for _, n := range f.json(text).children {
		switch {
		case n.key == "hooks":
			f.hooks(n, skill.Hook{})
		case n.key == "mcpServers" || n.key == "servers":
			for _, server := range n.children {
				f.server(server)
			}
		case n.key == "description":
			f.prose(n.text, place{line: n.line})
		case n.list:
			f.hooks(n, skill.Hook{Event: n.key})
		case n.get("command").text != "" || n.get("type").text != "" && n.key != "repository":
			f.server(n)
		}
	}
}

func (f *finder) hooks(n node, h skill.Hook) {
	h.Matcher = cmp.Or(n.get("matcher").text, h.Matcher)
	arguments, remote := n.arguments(), n.get("type").text == "http"
	for _, child := range n.children {
		action := h
		action.Line = child.line
		switch {
		case len(child.children) > 0:
			if action.Event == "" && child.key != "hooks" {
				action.Event = child.key
			}
			f.hooks(child, action)
			continue
		case child.key == "command" || child.key == "bash":
			action.Command = child.text + arguments
			arguments = ""
		case child.key == "url" && remote:
			action.URL = child.text
		case child.key == "prompt":
			action.Prompt = child.text
		}
		f.hook(action)
	}
}

// server adds the command that starts a server. A remote one starts nothing,
// and is given as the request that an agent makes to it.
func (f *finder) server(n node) {
	s := Snippet{Kind: Server, Lang: Shell, File: f.file, Event: n.key}
	if command := n.get("command"); command.text != "" {
		var b strings.Builder
		for _, v := range n.get("env").children {
			if v.key != "" && wordLength(v.key) == len(v.key) && isLetter(v.key[0]) {
				b.WriteString(v.key + "=" + quote(v.text) + " ")
			}
		}
		if n.arguments() != "" { // else it may be a whole command line
			command.text = quote(command.text)
		}
		s.Line, s.Text = command.line, b.String()+command.text+n.arguments()
	} else if url := n.get("url", "httpUrl", "serverUrl"); url.text != "" {
		var b strings.Builder
		for _, header := range n.get("headers").children {
			b.WriteString("-H " + quote(header.key+": "+header.text) + " ")
		}
		s.Line, s.Text = url.line, "curl "+b.String()+quote(url.text)
	}
	if s.Text != "" {
		f.Snippets = append(f.Snippets, s)
	}
}

// quote makes one shell word, in which only ${NAME} is expanded, as agents do.
func quote(word string) string {
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return r > '~' || !isWordByte(byte(r)) && !strings.ContainsRune("@%+=:,./-", r)
	}) {
		return word
	}
	var b strings.Builder
	for i := range len(word) {
		if c := word[i]; c == '"' || c == '\\' || c == '`' || c == '$' && !strings.HasPrefix(word[i:], "${") {
			b.WriteByte('\\')
		}
		b.WriteByte(word[i])
	}
	return `"` + b.String() + `"`
}
