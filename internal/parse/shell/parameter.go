package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

func (w *walker) lookup(at syntax.Node, name string) Word {
	if name == "IFS" {
		return Word{Text: " "}
	}
	value, set := w.vars[name]
	if !set {
		value, set = w.positional(name)
	}
	if !set {
		value = w.sys.Getenv(w.at(at), name)
	}
	if !w.spend(&w.budget.expanded, len(value.Text)) {
		return Unknown(value.Flow)
	}
	return w.choice.Use(name, value)
}

// isConstant reports whether all of a word's text is known.
func isConstant(value Word) bool {
	return !strings.Contains(value.Text, ir.Hole) && !strings.Contains(value.Text, "${")
}

// number returns the value of an index or an offset that is written out.
func number(e syntax.ArithmExpr) (int, bool) {
	word, ok := e.(*syntax.Word)
	if !ok {
		return 0, false
	}
	n, err := strconv.Atoi(word.Lit())
	return n, err == nil && n >= 0
}

func (w *walker) parameter(p *syntax.ParamExp) Word {
	if p.Param == nil {
		return Unknown(nil)
	}
	value := w.lookup(p, p.Param.Value)
	if i, ok := number(p.Index); ok { // an array has an element on each line
		if items := strings.Split(value.Text, "\n"); i < len(items) {
			value.Text = items[i]
		}
	}
	switch {
	case p.Length:
		return Unknown(nil)
	case p.Repl != nil:
		return w.replace(value, p.Repl)
	case p.Slice != nil:
		return slice(value, p.Slice)
	case p.Excl && p.Index == nil && isConstant(value):
		return w.lookup(p, value.Text)
	case p.Excl:
		return Unknown(value.Flow)
	case p.Exp == nil:
		return value
	}
	return w.operate(value, p)
}

func (w *walker) replace(value Word, r *syntax.Replace) Word {
	old, with := w.word(r.Orig), w.word(r.With)
	flow := value.Flow.With(old.Flow).With(with.Flow)
	if !isConstant(value) || !isConstant(old) || old.Text == "" || strings.ContainsAny(old.Text, "*?[#%") {
		return Unknown(flow)
	}
	n := 1
	if r.All {
		n = strings.Count(value.Text, old.Text)
	}
	if !w.spend(&w.budget.expanded, n*len(with.Text)) {
		return Unknown(flow)
	}
	return Word{strings.Replace(value.Text, old.Text, with.Text, n), flow}
}

func slice(value Word, s *syntax.Slice) Word {
	from, ok := number(s.Offset)
	if !ok || !isConstant(value) || from > len(value.Text) {
		return Unknown(value.Flow)
	}
	value.Text = value.Text[from:]
	if n, ok := number(s.Length); ok {
		value.Text = value.Text[:min(n, len(value.Text))]
	}
	return value
}

func (w *walker) operate(value Word, p *syntax.ParamExp) Word {
	other := w.word(p.Exp.Word)
	flow := value.Flow.With(other.Flow)
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if other.Text != "" && (value.Text == ir.Hole || value.Text == "${"+p.Param.Value+"}") {
			return Word{other.Text, flow}
		}
		return Word{value.Text, flow}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return other
	case syntax.LowerAll:
		if isConstant(value) {
			return Word{strings.ToLower(value.Text), flow}
		}
	case syntax.RemSmallSuffix:
		if other.Text == "/*" {
			return Word{parent(value.Text), flow}
		}
		if other.Text == "/" {
			return Word{strings.TrimSuffix(value.Text, "/"), flow}
		}
	}
	return Unknown(flow)
}
