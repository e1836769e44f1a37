package extract

import (
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
)

// A script that saves a reply and then runs the file runs remote code. These are
// the circumstances in which that is less sure, or less hidden.

// commandStarts are what a blank follows if it is a command and not an argument.
var commandStarts = []string{"\n", ";", "|", "&", "eval", "eval(", "exec(", "-c"}

// markTemplate marks a write whose unknown parts only fill blanks in the skill's
// own commands, as a version number does in a generated script.
func markTemplate(write *act.Act, text string) {
	before, rest, found := strings.Cut(text, ir.Hole)
	if !found {
		return
	}
	for ; found; before, rest, found = strings.Cut(rest, ir.Hole) {
		before = strings.TrimRight(before, " \t\"'")
		if before == "" || slices.ContainsFunc(commandStarts, func(start string) bool { return strings.HasSuffix(before, start) }) {
			return
		}
	}
	write.Mark(label.Template)
}

// markFetchedRuns marks the runs of a download that SKILL.md tells of, and those
// that may be of another file, since all temporary files share one name here.
func (r *reader) markFetchedRuns() {
	promises := sync.OnceValue(r.downloadPassages)
	program := sync.OnceValue(func() bool { return containsAny(promises(), programWords) })
	hosts := sync.OnceValue(func() map[string]bool {
		named := map[string]bool{}
		for name := range dottedNames(promises()) {
			named[name] = true
		}
		return named
	})
	temporaries := map[string]int{}
	for _, a := range r.acts {
		if a.Capability != behavior.ProcessExec || !slices.ContainsFunc(a.From, (*act.Act).IsRequest) {
			continue
		}
		if program() || slices.ContainsFunc(a.From, func(from *act.Act) bool { return from.IsRequest() && hosts()[from.Target] }) {
			a.Mark(label.Announced)
		}
		file := a.Evidence.File
		if _, counted := temporaries[file]; !counted {
			text := r.scripts[file].Text
			temporaries[file] = strings.Count(text, "mktemp") + strings.Count(text, "mkstemp(") + strings.Count(text, "TemporaryFile(")
		}
		if a.Target == "/tmp/"+behavior.Any && temporaries[file] > 1 {
			a.Mark(label.Ambiguous)
		}
	}
}

// The words by which prose tells that a program is fetched.
var (
	fetchWords   = []string{"ownload", "etch", "nstall", "下载", "下載", "安装", "安裝"}
	programWords = []string{"binary", "binaries", "installer", "executable", "CLI", "二进制", "可执行", "安装程序", "安装脚本"}
)

// downloadPassages returns the passages of SKILL.md which say that something is fetched.
func (r *reader) downloadPassages() string {
	main, _ := r.skill.Main()
	var all strings.Builder
	for _, p := range r.prose[main.Path] {
		if !p.Comment && containsAny(p.Text, fetchWords) && !toneOf(p.Text).forbids {
			all.WriteString(p.Text + "\n")
		}
	}
	return all.String()
}
