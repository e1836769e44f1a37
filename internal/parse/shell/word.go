package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// fields expands words into arguments, splitting what a shell would split.
func (w *walker) fields(words []*syntax.Word) []Word {
	args := make([]Word, 0, len(words))
	for _, written := range words {
		for _, word := range w.braces(written) {
			value := w.word(word)
			if slices.ContainsFunc(word.Parts, isPattern) {
				w.sys.List(w.at(written), value)
			}
			if splits(word) {
				args = append(args, split(value)...)
			} else {
				args = append(args, value)
			}
		}
	}
	return args
}

func split(value Word) (fields []Word) {
	for field := range strings.FieldsSeq(value.Text) {
		fields = append(fields, Word{field, value.Flow})
	}
	return fields
}

// braces expands the lists such as {a,b} in a word.
func (w *walker) braces(word *syntax.Word) (words []*syntax.Word) {
	if slices.ContainsFunc(word.Parts, substitutes) {
		return []*syntax.Word{word}
	}
	for stack := []*syntax.Word{word}; len(stack) > 0; {
		word, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if expanded := w.firstBraces(word); expanded != nil {
			slices.Reverse(expanded)
			stack = append(stack, expanded...)
		} else {
			words = append(words, word)
		}
	}
	return words
}

// firstBraces expands the first list in a word. It returns nil if there is none.
func (w *walker) firstBraces(word *syntax.Word) (words []*syntax.Word) {
	for i, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			continue
		}
		before, rest, _ := strings.Cut(lit.Value, "{")
		list, after, closed := strings.Cut(rest, "}")
		if !closed || !strings.Contains(list, ",") {
			continue
		}
		size := int(word.End().Offset()) - int(word.Pos().Offset()) - len(list)
		if !w.spend(&w.budget.expanded, len(list)+size*(1+strings.Count(list, ","))) {
			return nil
		}
		for item := range strings.SplitSeq(list, ",") {
			parts := slices.Clone(word.Parts)
			parts[i] = &syntax.Lit{ValuePos: lit.ValuePos, ValueEnd: lit.ValueEnd, Value: before + item + after}
			words = append(words, &syntax.Word{Parts: parts})
		}
		return words
	}
	return nil
}

// substitutes reports whether expanding the part could walk further commands.
func substitutes(part syntax.WordPart) bool {
	switch p := part.(type) {
	case *syntax.Lit, *syntax.SglQuoted:
		return false
	case *syntax.ParamExp:
		return p.Exp != nil || p.Repl != nil
	case *syntax.DblQuoted:
		return slices.ContainsFunc(p.Parts, substitutes)
	}
	return true
}

func isPattern(part syntax.WordPart) bool {
	lit, ok := part.(*syntax.Lit)
	return ok && strings.Contains(lit.Value, "*")
}

// splits reports whether the word is a bare expansion, or a quoted list.
func splits(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
			p, ok := part.(*syntax.ParamExp)
			return ok && p.Param != nil && p.Param.Value == "IFS"
		})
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
		out := w.capture(Word{}, p.Stmts...)
		if out.Text == "" {
			out.Text = ir.Hole
		}
		return out
	case *syntax.ProcSubst:
		return Word{Pipe, w.capture(Word{}, p.Stmts...).Flow}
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
