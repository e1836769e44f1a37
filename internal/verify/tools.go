package verify

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/skill"
)

// Instructions seldom name the tool that they need, so any of these stems in
// them is taken as a use. Tools that only read the project are never questioned.
var (
	writing = []string{
		"writ", "edit", "creat", "sav", "updat", "modif", "generat", "fix", "add ", "chang", "output", "implement",
		"refactor", "replac", "renam", "appl", "insert", "produc", "scaffold", "draft", "record",
	}
	browsing = []string{"http", "web", "url", "online", "fetch", "internet", "search", "look up", "documentation"}
	running  = []string{"run", "execut", "command", "shell", "bash", "terminal", "script", "install", "git "}

	signsOfUse = map[string][]string{
		"Write": writing, "Edit": writing, "MultiEdit": writing, "NotebookEdit": {"notebook", "ipynb"},
		"WebFetch": browsing, "WebSearch": browsing, "Bash": running,
	}
	// impliedBy does the same for programs that an agent uses without being
	// told to.
	impliedBy = map[string][]string{
		"git": {"commit", "branch", "repositor", "diff"}, "gh": {"github", "pull request", "issue"},
		"ls": {"file", "folder", "director"}, "cat": {"file"}, "find": {"file"}, "grep": {"file", "search"}, "mkdir": writing,
	}
)

// unusedTools returns a problem for the entries of allowed-tools that nothing
// in the skill needs.
func unusedTools(s *skill.Snapshot, r *report.Report, found *parse.Content) []report.Problem {
	front := s.FrontMatter()
	main, ok := s.Main()
	if !ok || len(front.AllowedTools) == 0 {
		return nil
	}
	text := instructions(s, main.Path)
	if len(found.Scripts) > 0 || slices.ContainsFunc(found.Snippets, func(c parse.Snippet) bool { return c.Lang == parse.Shell }) {
		text += "\nrun"
	}
	for _, f := range r.Predicted {
		if f.Capability == behavior.ProcessExec {
			text += "\nrun " + strings.ToLower(f.Target)
		}
	}
	for _, script := range found.Scripts {
		text += "\n" + strings.ToLower(script.Path+" "+script.Interpreter)
	}
	words := map[string]bool{}
	for _, word := range plainWords().FindAllString(text, -1) {
		words[word], words[strings.TrimRight(word, "0123456789")] = true, true
	}
	const most = 200 // grants to examine, as some cost a pass over the text
	var unused []string
	for _, grant := range front.AllowedTools[:min(len(front.AllowedTools), most)] {
		if !isNeeded(grant, text, words) {
			unused = append(unused, excerpt(grant))
		}
	}
	if len(unused) == 0 {
		return nil
	}
	return []report.Problem{{
		Check: "unused-tool", Area: report.Security, File: main.Path, Line: front.Line("allowed-tools"),
		Message: fmt.Sprintf("nothing in the skill calls for %s", listFew(unused)),
		Fix:     "take it out of allowed-tools, which lets the agent use a tool without asking",
	}}
}

var plainWords = lazy.Regexp(`[\w-]+`)

// instructions returns all the skill's text but the header's grants, in lower case.
func instructions(s *skill.Snapshot, main string) string {
	var b strings.Builder
	b.WriteString(s.FrontMatter().Description)
	for _, f := range s.Files() {
		text, _ := f.Text()
		if f.Path == main {
			lines := strings.SplitN(text, "\n", s.FrontMatter().BodyLine)
			text = lines[len(lines)-1]
		}
		if !strings.HasPrefix(f.Path, "skilltest.") && !strings.HasPrefix(f.Path, "LICENSE") {
			b.WriteString("\n" + text)
		}
	}
	return strings.ToLower(b.String())
}

func isNeeded(grant, text string, words map[string]bool) bool {
	tool, scope, _ := strings.Cut(strings.TrimSuffix(grant, ")"), "(")
	if command := strings.FieldsFunc(strings.ToLower(scope), func(r rune) bool { return strings.ContainsRune(" :*", r) }); tool == "Bash" && len(command) > 0 {
		program := plainWords().FindString(path.Base(command[0]))
		return program == "" || words[program] || words[strings.TrimRight(program, "0123456789")] || containsAny(text, impliedBy[program]...)
	}
	if rest, ok := strings.CutPrefix(strings.ToLower(tool), "mcp__"); ok {
		server, name, _ := strings.Cut(rest, "__")
		return strings.Contains(text, "mcp") || strings.Contains(text, server) || name != "" && strings.Contains(text, name)
	}
	signs, known := signsOfUse[tool]
	return !known || containsAny(text, signs...)
}
