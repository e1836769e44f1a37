package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/risk/internal/code"
)

// fields expands words into arguments, splitting what a shell would split.
func (w *walker) fields(words []*syntax.Word) []Word {
	args := make([]Word, 0, len(words))
	for _, word := range words {
		value := w.word(word)
		if slices.ContainsFunc(word.Parts, isPattern) {
			w.sys.List(w.at(word), value)
		}
		if !splits(word) {
			args = append(args, value)
			continue
		}
		for field := range strings.FieldsSeq(value.Text) {
			args = append(args, Word{field, value.Flow})
		}
	}
	return args
}

func isPattern(part syntax.WordPart) bool {
	lit, ok := part.(*syntax.Lit)
	return ok && strings.Contains(lit.Value, "*")
}

// splits reports whether the word is a bare expansion, or a quoted list.
func splits(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return false
	}
	switch p := word.Parts[0].(type) {
	case *syntax.ParamExp, *syntax.CmdSubst:
		return true
	case *syntax.DblQuoted:
		if len(p.Parts) == 1 {
			list, ok := p.Parts[0].(*syntax.ParamExp)
			return ok && list.Param != nil && (list.Index != nil || list.Param.Value == "@")
		}
	}
	return false
}

func (w *walker) word(word *syntax.Word) Word {
	if word == nil {
		return Word{}
	}
	return w.parts(word.Parts, true)
}

func (w *walker) parts(parts []syntax.WordPart, bare bool) (out Word) {
	if len(parts) == 1 {
		return w.part(parts[0], bare)
	}
	var text strings.Builder
	for _, p := range parts {
		value := w.part(p, bare)
		text.WriteString(value.Text)
		out.Flow = out.Flow.With(value.Flow)
	}
	out.Text = text.String()
	return out
}

func (w *walker) part(part syntax.WordPart, bare bool) Word {
	switch p := part.(type) {
	case *syntax.Lit:
		return Word{Text: unescape(p.Value, bare)}
	case *syntax.SglQuoted:
		if p.Dollar {
			if text, _, err := expand.Format(&expand.Config{}, p.Value, nil); err == nil {
				return Word{Text: text}
			}
		}
		return Word{Text: p.Value}
	case *syntax.DblQuoted:
		return w.parts(p.Parts, false)
	case *syntax.ParamExp:
		return w.parameter(p)
	case *syntax.CmdSubst:
		out := w.isolated(p.Stmts, Word{})
		if out.Text == "" {
			out.Text = code.Hole
		}
		return out
	case *syntax.ProcSubst:
		return Word{Pipe, w.isolated(p.Stmts, Word{}).Flow}
	}
	return Unknown(w.inside(part))
}

// Pipe is the name that a process substitution expands to. The word's flow is
// that of the pipe's content.
const Pipe = "/dev/fd/63"

// unescape drops the backslashes that only quote. Those that may belong to
// another language, in a here-document or between quotes, stay.
func unescape(s string, bare bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	bare = bare && !strings.Contains(s, "\n")
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (bare || strings.IndexByte("$`\"\\", s[i+1]) >= 0) {
			i++
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

func (w *walker) parameter(p *syntax.ParamExp) Word {
	if p.Param == nil {
		return Unknown(nil)
	}
	name := p.Param.Value
	value, set := w.vars[name]
	if !set {
		value, set = w.positional(name)
	}
	if !set {
		value = w.sys.Getenv(w.at(p), name)
	}
	switch {
	case p.Length:
		return Unknown(nil)
	case p.Repl != nil:
		return Unknown(value.Flow.With(w.word(p.Repl.Orig).Flow).With(w.word(p.Repl.With).Flow))
	case p.Slice != nil || p.Excl:
		return Unknown(value.Flow)
	case p.Exp == nil:
		return value
	}
	other := w.word(p.Exp.Word)
	flow := value.Flow.With(other.Flow)
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if other.Text != "" && (value.Text == code.Hole || value.Text == "${"+name+"}") {
			return Word{other.Text, flow}
		}
		return Word{value.Text, flow}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return other
	}
	return Unknown(flow)
}
