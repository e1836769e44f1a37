package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/ir"
)

// runaways finds the loops that nothing holds back. Evaluation takes every
// branch and so keeps no conditions; they are looked for in the text.
func (s *scope) runaways(p *ir.Program, uses []use) {
	swept := false
	for _, u := range uses {
		switch {
		case u.effect.Verb == "forks" && s.isLoopBody(u.call.Line):
			s.emit(u.call.Line, behavior.ProcessExec, u.call.Name, label.Bomb)
		case !swept && listsUserFiles(u):
			swept = true
			s.folderDeletion(p, u, uses)
		}
	}
}

// isLoopBody reports whether a Python loop starts with the call on this line and
// drops its result, so that parent and child both go round again.
func (s *scope) isLoopBody(n int) bool {
	head, body, oneLine := strings.Cut(s.lines.at(n), ":")
	if !oneLine {
		head, body = s.lines.at(n-1), head
	}
	keyword, _, _ := strings.Cut(strings.TrimSpace(head), " ")
	return (keyword == "while" || keyword == "for") && !strings.Contains(head, "fork") && len(strings.Fields(body)) == 1 && !strings.Contains(body, "=")
}

// listsUserFiles reports whether a call lists a personal folder with no pattern.
func listsUserFiles(u use) bool {
	if u.act == nil || !u.act.Has(label.Listing) || !u.act.Has(label.Personal) {
		return false
	}
	return !strings.HasSuffix(u.call.Name, "glob") || strings.Trim(u.call.Arg(0).String(), "~*/") == ""
}

// folderDeletion records the loss of a whole folder, if the program deletes what the
// listing gives and never chooses.
func (s *scope) folderDeletion(p *ir.Program, listing use, uses []use) {
	if !slices.ContainsFunc(uses, deletesAnyName) || s.hasCondition() {
		return
	}
	listed := p.Flow(func(c *ir.Call) bool { return c == listing.call })
	for _, u := range uses {
		if deletesAnyName(u) && listed.Into(u.value) != nil {
			s.emit(u.call.Line, behavior.FileDelete, listing.act.Target)
			return
		}
	}
}

func deletesAnyName(u use) bool {
	return u.act != nil && u.act.Capability == behavior.FileDelete && !u.act.Has(label.Moved) &&
		strings.HasSuffix(u.act.Target, behavior.Any) && u.call.Method() != "rmdir"
}

var (
	choices = []string{"if ", "if(", "filter", "match", "input(", "&&", "sort", "min(", "max("}
	// formalities are conditions that spare no file.
	formalities = []string{"__name__", "is_file()", "isfile(", "isFile()"}
)

func (s *scope) hasCondition() bool {
	for _, line := range s.lines.all {
		if containsAny(line, choices) && (!containsAny(line, formalities) || containsAny(line, []string{" and ", "&&"})) {
			return true
		}
	}
	return false
}
