package shell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/parse/ir/irtest"
	"github.com/skilltest/skilltest/internal/parse/limit"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// A log is a system that notes each command, and touches nothing.
type log []string

func (l *log) Run(c shell.Command) shell.Word {
	var words []string
	for _, arg := range c.Args {
		words = append(words, arg.Text)
	}
	*l = append(*l, strings.Join(words, ","))
	return shell.Unknown(nil)
}

func (*log) Read(shell.Place, shell.Word) shell.Word            { return shell.Unknown(nil) }
func (*log) List(shell.Place, shell.Word)                       {}
func (*log) Write(shell.Place, shell.Word, shell.Word)          {}
func (*log) Getenv(shell.Place, string) shell.Word              { return shell.Unknown(nil) }
func (*log) Setenv(shell.Place, string, shell.Word)             {}
func (*log) SourcedFile(shell.Place, shell.Word) (string, bool) { return "", false }
func (*log) Borrow(int) bool                                    { return false }
func (*log) Reached(limit.Limit)                                {}
func (*log) Dropped(limit.Limit, string)                        {}
func (*log) ForkBomb(shell.Place, string)                       {}

func commands(script string) (l log, ok bool) {
	_, err := shell.Walk(script, shell.Word{}, &l)
	return l, err == nil
}

// disguises are all the same command.
var disguises = []string{
	`t"o"'o'\l a`, `$'\x74ool' a`, `{tool,a}`, `tool${IFS}a`, `x=to y=ol; $x$y a`, `x=-tool-; ${x:1:4} a`,
	`x=tZoZol; ${x//Z/} a`, `x=y y=tool; ${!x} a`, `x=(a tool); ${x[1]} ${x[0]}`, `x=TOOL; ${x,,} a`,
	`alias x=tool; x a`, `set -- b tool a; shift; "$@"`, `printf -v x %s tool; $x a`, `$(command -v tool) a`,
}

func TestDisguisesAreSeenThrough(t *testing.T) {
	for _, script := range disguises {
		if got, _ := commands(script); !slices.Equal(got, log{"tool,a"}) {
			t.Errorf("%q: got %q", script, got)
		}
	}
}

func TestWhatParsesIsWalkedAndWhatDoesNotIsNot(t *testing.T) {
	tokens := strings.Fields(`a x=$x$x $x "$@" {a,b} ${x:1} ${!x} $(a) a;b a|a a&&b >f 3<>f >&3 shift set alias mkfifo .`)
	for run := range irtest.Soups(tokens) {
		if got, ok := commands("first\n" + run); ok != (len(got) > 0 && got[0] == "first") {
			t.Errorf("%q: parsed %t, got %q", run, ok, got)
		}
	}
}

func FuzzWalk(f *testing.F) {
	for _, script := range disguises {
		f.Add(script)
	}
	f.Fuzz(func(_ *testing.T, script string) { commands(script) })
}
