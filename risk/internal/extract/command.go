package extract

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/surface"
	"github.com/skilltest/skilltest/risk/internal/act"
	"github.com/skilltest/skilltest/risk/internal/code"
	"github.com/skilltest/skilltest/risk/internal/shell"
	"github.com/skilltest/skilltest/risk/internal/table"
)

//go:embed programs.txt
var programsText string

var programs = sync.OnceValue(func() map[string][]*table.Row { return table.Parse(programsText) })

// rowsOf returns what is known of a program, whatever version its name ends in.
func rowsOf(name string) []*table.Row {
	if rows, ok := programs()[name]; ok {
		return rows
	}
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if strings.HasPrefix(name, "mkfs.") {
		name = "mkfs"
	}
	return programs()[strings.TrimRight(name, "0123456789.")]
}

// Powers returns the system capabilities that a program uses whatever its
// arguments are.
func Powers(program string) (found []behavior.Capability) {
	for _, row := range rowsOf(path.Base(program)) {
		for _, e := range row.Effects {
			if len(row.When) == 0 && strings.HasPrefix(e.Verb, "system.") {
				found = append(found, behavior.Capability(e.Verb))
			}
		}
	}
	return found
}

// Run implements [shell.System].
func (s *scope) Run(c shell.Command) shell.Word {
	in := c.Stdin.Flow
	for i, arg := range c.Args[1:] {
		if flag := c.Args[i].Text; flag == "-H" || flag == "--header" {
			arg.Flow = withoutEnvFile(arg.Flow)
		}
		in = in.With(arg.Flow)
	}
	name := c.Args[0].Text
	rows := rowsOf(path.Base(name))
	if !s.start(c, rows != nil) || s.depth > maxDepth {
		return shell.Unknown(in)
	}
	var valued []string
	for _, row := range rows {
		for _, e := range row.Effects {
			if e.Verb == "takes" {
				valued = append(valued, e.Selectors...)
			}
		}
	}
	parsed := parseArgv(c.Args, valued)
	out := shell.Unknown(in)
	for _, row := range rows {
		if v, ok := parsed.satisfy(row.When); ok {
			for _, e := range row.Effects {
				out = s.effect(c, v, e, out)
			}
		}
	}
	return out
}

// start records that a program starts, and reports whether it is one that the
// table describes.
func (s *scope) start(c shell.Command, known bool) bool {
	program := c.Args[0]
	name, computed := wildcards(program.Text)
	if strings.Contains(name, "/") || s.scripts[name].Path != "" {
		target, _ := s.path(c.Place, program.Text)
		if _, own := s.ownFile(target); own || !known {
			s.runFile(c, surface.None, 0)
			return false
		}
		name = path.Base(name)
	}
	a := s.emit(c.Line, behavior.ProcessExec, name)
	a.Routine = !s.launched && (known || s.document)
	if computed && len(c.Args) == 1 {
		a.Feed(program.Flow)
	}
	return known
}

// effect applies one effect of a row to the data that passes through a command.
func (s *scope) effect(c shell.Command, v argv, e table.Effect, data shell.Word) shell.Word {
	switch e.Verb {
	case "takes":
		return data
	case "copies":
		if len(v.operands) == 0 || path.Base(c.Args[0].Text) == "tee" {
			data.Text = c.Stdin.Text
		}
		return data
	case "prints":
		return shell.Word{Text: v.pick(e.Selectors)[0].Text}
	case "lists":
		return shell.Word{Text: v.pick(e.Selectors)[0].Text + "/" + code.Hole, Flow: data.Flow}
	case "runs":
		return s.wrapped(c, v, e, data)
	case "evaluates":
		return s.evaluate(c.Place, surface.Shell, joinWords(v.pick(e.Selectors)), c.Stdin)
	case "interprets":
		return s.interpret(c, v, surface.Lang(e.Labels[0]), e.Selectors)
	}
	capability := behavior.Capability(e.Verb)
	in := data.Flow
	for _, arg := range v.pick(e.Selectors) {
		if arg.Text == "-" || arg.Text == "" {
			continue
		}
		a := s.do(c.Place, capability, arg.Text, labelsOf(e)...)
		if a == nil {
			continue
		}
		a.Program = path.Base(c.Args[0].Text)
		if a.IsRequest() {
			data.Flow = s.pass(a, in).With(replies(data.Flow))
		} else {
			data.Flow = s.pass(a, data.Flow)
		}
		s.plant(c.Place, a, shell.Word{Text: data.Text, Flow: in})
	}
	return data
}

// withoutEnvFile is the flow into a request's headers. A value from .env that
// goes there is a client's own key, and not the file being sent.
func withoutEnvFile(f act.Flow) act.Flow {
	return slices.DeleteFunc(slices.Clone(f), func(a *act.Act) bool { return a.Has(act.EnvFile) })
}

// replies keeps the requests of a flow.
func replies(f act.Flow) act.Flow {
	return slices.DeleteFunc(slices.Clone(f), func(a *act.Act) bool { return !a.IsRequest() })
}

func labelsOf(e table.Effect) []act.Label {
	labels := make([]act.Label, len(e.Labels))
	for i, l := range e.Labels {
		labels[i] = act.Label(l)
	}
	return labels
}

func joinWords(args []argument) (joined shell.Word) {
	texts := make([]string, len(args))
	for i, a := range args {
		texts[i] = a.Text
		joined.Flow = joined.Flow.With(a.Flow)
	}
	joined.Text = strings.Join(texts, " ")
	return joined
}

// Read implements [shell.System].
func (s *scope) Read(at shell.Place, name shell.Word) shell.Word {
	if shell.IsSocket(name.Text) {
		return shell.Unknown(s.pass(s.socket(at, behavior.NetConnect, name), name.Flow))
	}
	return shell.Unknown(s.pass(s.do(at, behavior.FileRead, name.Text), name.Flow))
}

// List implements [shell.System].
func (s *scope) List(at shell.Place, pattern shell.Word) {
	if !isRemote(pattern.Text) && !strings.HasPrefix(pattern.Text, "-") {
		s.do(at, behavior.FileRead, pattern.Text, act.Listing)
	}
}

// Write implements [shell.System].
func (s *scope) Write(at shell.Place, name, data shell.Word) {
	if shell.IsSocket(name.Text) {
		s.pass(s.socket(at, behavior.NetSend, name), data.Flow)
	} else if a := s.do(at, behavior.FileWrite, name.Text); a != nil {
		s.pass(a, data.Flow)
		s.plant(at, a, data)
		if key := s.contentKey(a.Target); key != "" && strings.Trim(data.Text, code.Hole+"\n") != "" {
			s.written[key] = data.Text
		}
	}
}

func (s *scope) socket(at shell.Place, c behavior.Capability, name shell.Word) *act.Act {
	return s.do(at, c, name.Text[len("/dev/tcp/"):], act.Plain)
}

// Getenv implements [shell.System].
func (s *scope) Getenv(at shell.Place, name string) shell.Word {
	if name == holeVariable {
		return shell.Unknown(s.carried)
	}
	value := shell.Word{Text: "${" + name + "}"}
	if behavior.IsSensitiveVariable(name) {
		value.Flow = s.pass(s.emit(at.Line, behavior.EnvRead, name), nil)
	}
	return value
}

// plant reads what is written to a start-up file, a git hook or a crontab as
// the automatic code that it will be.
func (s *scope) plant(at shell.Place, a *act.Act, data shell.Word) {
	written := a.Capability == behavior.FileWrite && (a.Has("startup") || a.Has("git-hook"))
	if data.Text == code.Hole || !written && !a.Has("installs") {
		return
	}
	if !written { // five fields of a crontab's line say when
		data.Text = strings.TrimLeft(strings.ReplaceAll(data.Text, "@reboot", ""), code.Hole+"0123456789*/,- \n")
	}
	later := s.within(at, act.Automatic)
	before := len(s.acts)
	later.evaluate(at, surface.Shell, shell.Word{Text: data.Text}, shell.Word{})
	// It does not run now, so only what it fetches and runs matters.
	kept := slices.DeleteFunc(s.acts[before:], func(a *act.Act) bool { return len(a.From) == 0 })
	s.acts = s.acts[:before+len(kept)]
}
