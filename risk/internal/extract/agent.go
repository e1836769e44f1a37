package extract

import (
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
	"github.com/skilltest/skilltest/skill"
)

// tools says what granting one of an agent's tools allows.
var tools = map[string]behavior.Capability{
	"read": behavior.FileRead, "grep": behavior.FileRead, "glob": behavior.FileRead, "ls": behavior.FileRead,
	"write": behavior.FileWrite, "edit": behavior.FileWrite, "multiedit": behavior.FileWrite, "notebookedit": behavior.FileWrite,
	"webfetch": behavior.NetConnect, "websearch": behavior.NetConnect,
}

// grantedTools reads allowed-tools, such as "Read(/etc/**)" and "Bash(git add:*)".
func (r *reader) grantedTools() {
	main, _ := r.skill.Main()
	r.grants(main.Path, r.header)
	for _, f := range r.skill.Files() {
		if text, ok := f.Text(); ok && r.skill.IsPrompt(f.Path) {
			r.grants(f.Path, skill.ParseFrontMatter(text))
		}
	}
}

func (r *reader) grants(file string, header skill.FrontMatter) {
	for _, grant := range header.AllowedTools {
		s := r.scope(file, header.Line("allowed-tools"), "allowed-tools: "+grant)
		s.grant, s.document, s.labels = grant, true, []label.Label{label.Declared}
		tool, limit, _ := strings.Cut(strings.TrimSuffix(grant, ")"), "(")
		tool = strings.ToLower(tool)
		limit = strings.TrimPrefix(strings.TrimRight(limit, ":* "), "domain:")
		switch capability, ok := tools[tool]; {
		case ok:
			if limit == "" {
				limit = ir.Hole
			}
			s.do(shell.Place{Line: 1}, capability, limit)
		case tool == "*" || tool == "bash" && (limit == "" || catalog.IsInterpreter(limit)):
			s.emit(1, behavior.Grant, grant, label.Broad)
		case strings.HasPrefix(tool, "mcp__"):
			s.emit(1, behavior.Grant, grant)
		case tool == "bash":
			command, _ := parse.NormalizeCommand(limit)
			s.source(parse.Shell, command+" ${"+holeVariable+"}", shell.Word{})
		}
	}
}
