package extract

import (
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
)

// A tracker says which acts a value derives from. It follows one flow for each
// sort of act, so its work does not grow with the number of sinks.
type tracker struct {
	program *ir.Program
	own     map[*ir.Call]act.Flow // what each call's result is made of
	sorts   act.Flow
	flows   []ir.Flow       // of each sort; nil after a change
	filled  map[string]bool // see [ir.Program.FilledKeys]
}

func (t *tracker) add(call *ir.Call, f act.Flow) {
	if len(f) == 0 {
		return
	}
	if t.own == nil {
		t.own = map[*ir.Call]act.Flow{}
	}
	t.own[call] = t.own[call].With(f)
	t.sorts, t.flows = t.sorts.With(f), nil
}

// read returns the files that the call itself reads, as an upload by name does.
func (t *tracker) read(call *ir.Call) act.Flow {
	return slices.DeleteFunc(slices.Clone(t.own[call]), func(a *act.Act) bool { return a.Capability != behavior.FileRead })
}

// stops reports whether a call's result holds nothing of a source that it is given.
func (t *tracker) stops(call *ir.Call, source *act.Act) bool {
	if call.Name == ir.Pick {
		return leavesOut(call.Arg(0).Text, source) && !t.isFilled(call.Arg(0).Text)
	}
	return t.usesJar(call, source)
}

func (t *tracker) isFilled(key string) bool {
	if t.filled == nil {
		t.filled = t.program.FilledKeys()
	}
	return t.filled[key]
}

func (t *tracker) into(values ...ir.Value) (f act.Flow) {
	for i, sort := range t.sorts {
		if i == len(t.flows) {
			t.flows = append(t.flows, t.program.FlowUntil(
				func(c *ir.Call) bool { return slices.ContainsFunc(t.own[c], sort.SameKind) },
				func(c *ir.Call) bool { return t.stops(c, sort) },
			))
		}
		if call := t.flows[i].Into(values...); call != nil {
			f = f.With(t.own[call])
		}
	}
	return f
}
