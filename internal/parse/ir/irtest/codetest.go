// Package irtest holds the checks that every front end must pass.
package irtest

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// A Reader is a front end.
type Reader func(source string) *ir.Program

// Show spells a call as name(argument, keyword=argument), with "…" for a hole.
// A receiver with text comes first, in angle brackets.
func Show(c *ir.Call) string {
	var args []string
	for _, v := range c.Args {
		args = append(args, show(v, 3))
	}
	for _, k := range c.Keywords {
		args = append(args, k.Name+"="+show(k.Value, 3))
	}
	s := c.Name + "(" + strings.Join(args, ", ") + ")"
	if c.Receiver.Kind == ir.Text {
		s = "<" + c.Receiver.Text + ">" + s
	}
	return strings.ReplaceAll(s, ir.Hole, "…")
}

func show(v ir.Value, depth int) string {
	if depth == 0 || v.Kind != ir.List && v.Kind != ir.Object {
		return v.String()
	}
	var parts []string
	for _, item := range v.Items() {
		parts = append(parts, show(item, depth-1))
	}
	for _, f := range v.Fields() {
		parts = append(parts, f.Name+":"+show(f.Value, depth-1))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

// Calls checks that each source, given first, is read whole and makes the calls
// given after it, as [Show] spells them. "!name" forbids any call of that name.
func Calls(t *testing.T, read Reader, cases [][]string) {
	t.Helper()
	for _, c := range cases {
		p := read(c[0])
		var shown []string
		for _, call := range p.Calls {
			shown = append(shown, Show(call), "!"+call.Name)
		}
		if p.Partial {
			t.Errorf("%q is partial", c[0])
		}
		for _, want := range c[1:] {
			if slices.Contains(shown, want) == (want[0] == '!') {
				t.Errorf("%q: want %s, got %q", c[0], want, shown)
			}
		}
	}
}

// Flows checks for each source whether the result of secret(), or the whole
// environment, reaches a call of a function or method named send.
func Flows(t *testing.T, read Reader, want bool, sources ...string) {
	t.Helper()
	for _, source := range sources {
		p := read(source)
		flow := p.Flow(func(c *ir.Call) bool { return c.Name == "secret" || c.Name == ir.Environ })
		got := slices.ContainsFunc(p.Calls, func(c *ir.Call) bool {
			return c.Method() == "send" && flow.Into(c.Inputs()...) != nil
		})
		if got != want {
			t.Errorf("%.200q: flow is %t", source, got)
		}
	}
}

// Sound checks what holds of any text at all: it is read, and lines lie within it.
func Sound(tb testing.TB, read Reader, source string) {
	tb.Helper()
	p := read(source)
	last := 1 + strings.Count(source, "\n") + strings.Count(source, "\r")
	for _, c := range p.Calls {
		if c.Name == "" || c.Line < 1 || c.Line > last {
			tb.Errorf("%q: call %q on line %d", source, c.Name, c.Line)
		}
	}
	for _, l := range slices.Concat(p.Strings, p.Comments) {
		if l.Line < 1 || l.Line > last {
			tb.Errorf("%q: literal on line %d", source, l.Line)
		}
	}
	p.Flow(func(*ir.Call) bool { return true })
}

// Soups yields the same few hundred random runs of tokens every time.
func Soups(tokens []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // a test must be repeatable
		for range 400 {
			run := make([]string, 5+random.IntN(56))
			for i := range run {
				run[i] = tokens[random.IntN(len(tokens))]
			}
			if !yield(strings.Join(run, " ")) {
				return
			}
		}
	}
}

// Soup checks [Sound] on [Soups], and that a call before one is never lost.
func Soup(t *testing.T, read Reader, tokens []string) {
	t.Helper()
	for run := range Soups(tokens) {
		source := "first();\n" + run
		Sound(t, read, source)
		if !slices.ContainsFunc(read(source).Calls, func(c *ir.Call) bool { return c.Method() == "first" }) {
			t.Errorf("%q: the first call is lost", source)
		}
	}
}

// Linear checks that memory grows in step with the source. Each shape is a
// head, a part to repeat (with any "§" as its number and "¶" as the next) and a tail.
func Linear(t *testing.T, read Reader, shapes [][3]string) {
	t.Helper()
	const repeats, perByte, allowance = 2500, 1000, 32 << 20
	for _, shape := range shapes {
		var b strings.Builder
		b.WriteString(shape[0])
		for i := range repeats {
			b.WriteString(strings.ReplaceAll(strings.ReplaceAll(shape[1], "§", fmt.Sprint(i)), "¶", fmt.Sprint(i+1)))
		}
		b.WriteString(shape[2])
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		read(b.String())
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > uint64(perByte*b.Len()+allowance) {
			t.Errorf("%q: %d MB allocated for %d kB", shape, used>>20, b.Len()>>10)
		}
	}
}
