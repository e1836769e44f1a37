package powershell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir/irtest"
	"github.com/skilltest/skilltest/internal/parse/limit"
	"github.com/skilltest/skilltest/internal/parse/powershell"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// A log is a system that notes each command, and touches nothing.
type log struct {
	shell.System
	commands []string
}

func (l *log) Run(c shell.Command) shell.Word {
	var words []string
	for _, arg := range c.Args {
		words = append(words, arg.Text)
	}
	l.commands = append(l.commands, strings.Join(words, " "))
	return shell.Unknown(nil)
}

func (*log) Entry(string, string) act.Flow { return nil }

func (l *log) Cmdlet(c shell.Command) shell.Word          { return l.Run(c) }
func (*log) Write(shell.Place, shell.Word, shell.Word)    {}
func (*log) Borrow(int) bool                              { return false }
func (*log) Reached(limit.Limit)                          {}
func (*log) Dropped(limit.Limit, string)                  {}
func (*log) Setenv(shell.Place, string, shell.Word)       {}
func (*log) Getenv(_ shell.Place, name string) shell.Word { return shell.Word{Text: "${" + name + "}"} }

func commands(script string) []string {
	var l log
	powershell.Walk(script, &l)
	return l.commands
}

var scripts = map[string]string{
	`GC -Path "$env:UserProfile\a"`:                   "get-content -path ${USERPROFILE}/a",
	"$c = 'i' + 'ex'; & $c x":                         "invoke-expression x",
	"& ('{1}{0}' -f 'ex','i') x":                      "invoke-expression x",
	"$p = @{Uri = 'u'; Body = 'b'}; irm @p":           "invoke-restmethod -uri u -body b",
	"foreach ($f in 'a','b') { rm (Join-Path ~ $f) }": "remove-item ~/a ~/b",
	"<# rm a #> if ($x) { git `\n status }":           "git status",
	"[IO.File]::ReadAllText('a')":                     ".readalltext a",
}

func TestCommands(t *testing.T) {
	for script, want := range scripts {
		if got := commands(script); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: got %q, want %q", script, got, want)
		}
	}
}

func TestNoTextLosesAnEarlierCommand(t *testing.T) {
	tokens := strings.Fields("( ) { } @( @{ $( [ ] ' \" @' @\" ` $a $a= f function | ; , . :: + -f -join > & <# #> in iex")
	for run := range irtest.Soups(tokens) {
		if got := commands("first\n" + run); len(got) == 0 || got[0] != "first" {
			t.Errorf("%q: got %q", run, got)
		}
	}
}

func TestNestingHidesNothing(t *testing.T) {
	for _, opener := range []string{"(", "{", "$a=", "@("} {
		if got := commands(strings.Repeat(opener, 50000) + "\nlast"); !slices.Contains(got, "last") {
			t.Errorf("%q: the last command is lost", opener)
		}
	}
}

func FuzzWalk(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(_ *testing.T, script string) { commands(script) })
}
