package powershell

import (
	"maps"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
)

// A function is the text of a body, and the names of its parameters.
type function struct {
	body       string
	parameters []string
}

// parameterName finds the names in a list of parameters.
var parameterName = lazy.Regexp(`(?:^|[,\]])\s*\$(\w+)`)

// define walks a function, since what is never called still counts, and keeps its text.
func (w *walker) define() {
	w.skipSpace()
	name := strings.ToLower(w.bareword())
	var f function
	if w.skipLines(); w.take("(") {
		f.parameters = w.parameters()
	}
	if w.skipLines(); !w.take("{") {
		return
	}
	if w.skipLines(); w.take("[CmdletBinding()]") {
		w.skipLines()
	}
	if w.take("param(") || w.take("param (") || w.take("Param(") || w.take("Param (") {
		f.parameters = w.parameters()
	}
	start := w.pos
	w.statements('}')
	f.body = w.text[start:w.pos]
	w.funcs[name] = f
}

// parameters walks the rest of a list of parameters, which sets their defaults, and returns their names.
func (w *walker) parameters() (names []string) {
	start := w.pos
	w.statements(')')
	if list := w.text[start:w.pos]; w.spend(&w.budget.source, len(list)) {
		for _, m := range parameterName().FindAllStringSubmatch(list, -1) {
			names = append(names, strings.ToLower(m[1]))
		}
	}
	return names
}

// bind sets a function's parameters to the arguments of a call, and returns what undoes that.
func (w *walker) bind(f function, args []value) (undo func()) {
	given := map[string]value{}
	var positional []value
	for i := 0; i < len(args); i++ {
		if name, named := strings.CutPrefix(args[i].Text, "-"); !named || !args[i].bare {
			positional = append(positional, args[i])
		} else if i+1 < len(args) && (!args[i+1].bare || !strings.HasPrefix(args[i+1].Text, "-")) {
			i++
			given[strings.ToLower(name)] = args[i]
		}
	}
	before := map[string]value{}
	var bound []string
	for _, name := range f.parameters {
		v, named := given[name]
		if !named && len(positional) == 0 {
			continue
		}
		if !named {
			v, positional = positional[0], positional[1:]
		}
		if old, set := w.vars[name]; set {
			before[name] = old
		}
		v.bare = false
		w.vars[name], bound = v, append(bound, name)
	}
	return func() {
		for _, name := range bound {
			delete(w.vars, name)
		}
		maps.Copy(w.vars, before)
	}
}
