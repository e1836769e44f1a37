package parse

import (
	"path"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// This file spells what a manifest declares as a line of shell.

// commandLine joins a program and its arguments.
func commandLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	// Some agents split the program's name at spaces, or hand it to a shell.
	if isCommand(words[0]) {
		quoted[0] = words[0]
	}
	return strings.Join(quoted, " ")
}

// inShell notes the shell that a manifest or front matter names for a command.
func (s *Snippet) inShell(program string) {
	switch program = strings.TrimSuffix(strings.ToLower(path.Base(program)), ".exe"); named(program) {
	case PowerShell:
		s.Lang, s.Shell = PowerShell, "pwsh"
	case Shell:
		s.Shell = program
	}
}

// setUp returns what must precede a command for the folder and the variables that its object asks for.
func setUp(object datafile.Node) string {
	var b strings.Builder
	if dir := object.Get("cwd").Text; strings.HasPrefix(dir, "${") || path.IsAbs(dir) {
		b.WriteString("cd " + quote(dir) + "; ")
	}
	for _, v := range object.Get("env").Children {
		if v.Key != "" && wordLength(v.Key) == len(v.Key) && isLetter(v.Key[0]) {
			b.WriteString(v.Key + "=" + quote(v.Text) + " ")
		}
	}
	return b.String()
}

func headers(object datafile.Node) string {
	var b strings.Builder
	for _, header := range object.Get("headers", "http_headers").Children {
		b.WriteString("-H " + quote(header.Key+": "+header.Text) + " ")
	}
	return b.String()
}

var installerField = lazy.Regexp(`\{\w+\}`)

// installer returns the command for an entry under OpenClaw's "install", or "".
func installer(entry datafile.Node, d declaration) string {
	if d.key != "install" || d.kind == Named {
		return ""
	}
	return installerField().ReplaceAllStringFunc(catalog.Plugins().Installers[entry.Get("kind").Text], func(field string) string {
		return quote(entry.Get(strings.Trim(field, "{}")).Text)
	})
}

var (
	settingVariable = lazy.Regexp(`\$\{(?:env:|(user_config|input|config)[.:])([A-Za-z_]\w*)[\w.-]*\}`)
	folderVariables = strings.NewReplacer(
		"${/}", "/", "${pathSeparator}", "/", "${workspaceFolder}", "${PWD}", "${workspacePath}", "${PWD}", "${userHome}", "${HOME}",
	)
)

// agentVariables respells what agents substitute and a shell would refuse, such as ${user_config.token}.
func agentVariables(text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return settingVariable().ReplaceAllString(folderVariables.Replace(text), "$${${1}${2}}")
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
