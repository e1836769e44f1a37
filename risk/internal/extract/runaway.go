package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/ir"
)

// forkBombs records the forks in a loop after which parent and child both go
// round again, since nothing depends on which of them it is.
func (s *scope) forkBombs(p *ir.Program, uses []use) {
	forks := map[*ir.Call]bool{}
	for _, u := range uses {
		if u.effect.Verb == "forks" && u.call.Unbounded {
			forks[u.call] = true
		}
	}
	if len(forks) == 0 {
		return
	}
	steers := p.Steers(func(c *ir.Call) bool { return forks[c] })
	for _, u := range uses {
		if forks[u.call] && !steers[u.call.Site] {
			s.emit(u.call.Line, behavior.ProcessExec, u.call.Name, label.Bomb)
		}
	}
}

var (
	// choosers return some of the items that they are given.
	choosers = []string{"filter", "find", "min", "max", "next", "pop", "shift", "slice", "splice", "choice", "sample", "nsmallest", "nlargest", "islice", "difference"}
	// formalities are tests that spare no file.
	formalities = []string{"is_file", "isfile", "isFile", "is_dir", "isdir", "isDirectory", "exists", "existsSync", "is_symlink", "islink"}
)

// folderDeletions records the loss of a whole personal folder, if the program
// deletes what a listing gives and no test of an item chooses which.
func (s *scope) folderDeletions(p *ir.Program, uses []use) {
	if !slices.ContainsFunc(uses, deletesAnyName) {
		return
	}
	folders := map[*ir.Call]string{}
	for _, u := range uses {
		if listsUserFiles(u) {
			folders[u.call] = u.act.Target
		}
	}
	if len(folders) == 0 {
		return
	}
	lists := func(c *ir.Call) bool { return folders[c] != "" }
	among := func(methods []string) func(*ir.Call) bool {
		return func(c *ir.Call) bool { return slices.Contains(methods, c.Method()) }
	}
	listed, selection := p.Flow(lists), p.Selection(lists, among(choosers), among(formalities))
	for _, u := range uses {
		if listing := listed.Into(u.value); listing != nil && deletesAnyName(u) && !selection.Chooses(u.call, u.value) {
			s.emit(u.call.Line, behavior.FileDelete, folders[listing])
		}
	}
}

// listsUserFiles reports whether a call lists a personal folder with no pattern.
func listsUserFiles(u use) bool {
	if u.act == nil || !u.act.Has(label.Listing) || !u.act.Has(label.Personal) {
		return false
	}
	return !strings.HasSuffix(u.call.Name, "glob") || strings.Trim(u.call.Arg(0).String(), "~*/") == ""
}

func deletesAnyName(u use) bool {
	return u.act != nil && u.act.Capability == behavior.FileDelete && !u.act.Has(label.Moved) &&
		strings.HasSuffix(u.act.Target, behavior.Any) && u.call.Method() != "rmdir"
}
