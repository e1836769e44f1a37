package extract

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
)

// A speller spells the call of a trial, the same way for Python and JavaScript.
type speller struct {
	trial int
	flows *tracker
}

// call spells a call of a module's member, with those that made its receiver.
func (s speller) call(call *ir.Call, member string) string {
	at := strings.LastIndex(member, "()")
	if at >= 0 && call.Receiver.Call != nil {
		member = s.call(call.Receiver.Call, member[:at]) + member[at+len("()"):]
	}
	var args []string
	for _, v := range call.Args {
		if at >= 0 && s.isOption(v) {
			v = ir.Value{}
		}
		args = append(args, s.value(v))
	}
	for _, k := range call.Keywords {
		if at < 0 || !s.isOption(k.Value) {
			args = append(args, k.Name+"="+s.value(k.Value))
		}
	}
	return member + "(" + strings.Join(args, ", ") + ")"
}

// isOption reports whether an argument is a number, a flag or a plain word. The
// many calls of one method that differ only in those then share a trial.
func (s speller) isOption(v ir.Value) bool {
	text, known := v.Constant()
	plain := v.Kind != ir.Text || strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	return known && plain && len(s.flows.into(v)) == 0
}

// value spells an argument. A list stays one, or the arguments of a command
// would pass for its code, and so does an object, whose fields may hold a URL.
func (s speller) value(v ir.Value) string {
	var parts []string
	var shown act.Flow
	for _, item := range v.Items() {
		parts, shown = append(parts, s.scalar(item)), shown.With(s.flows.into(item))
	}
	for _, f := range v.Fields() {
		parts, shown = append(parts, strconv.Quote(f.Name)+": "+s.scalar(f.Value)), shown.With(s.flows.into(f.Value))
	}
	if len(parts) == 0 {
		return s.scalar(v)
	}
	opening, rest, closing := "[", "", "]"
	if v.Kind == ir.Object {
		opening, rest, closing = "{", holeVariable+": ", "}"
	}
	if len(shown.With(s.flows.into(v))) > len(shown) {
		parts = append(parts, rest+s.scalar(v))
	}
	return opening + strings.Join(parts, ", ") + closing
}

// scalar spells what is known of a text, and where the rest comes from.
func (s speller) scalar(v ir.Value) string {
	for _, other := range v.Alternatives() {
		if strings.HasPrefix(v.Text, "${") && strings.Contains(other.Text, "://") { // a variable's default
			v = other
		}
	}
	unknown := holeVariable
	if len(s.flows.into(v)) > 0 {
		unknown = fmt.Sprintf("%s(%d)", givenCall, s.trial)
	}
	text, known := v.Constant()
	if known && (unknown == holeVariable || !strings.Contains(text, "${")) {
		return strconv.Quote(text)
	}
	if start, _, _ := strings.Cut(text, ir.Hole); strings.Contains(start, "://") {
		return strconv.Quote(start) + " + " + unknown
	}
	return unknown
}
