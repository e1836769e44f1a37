package extract

import (
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// Read implements [shell.System].
func (s *scope) Read(at shell.Place, name shell.Word) shell.Word {
	if shell.IsSocket(name.Text) {
		return shell.Unknown(s.propagate(s.socket(at, behavior.NetConnect, name), name.Flow))
	}
	return shell.Unknown(s.propagate(s.do(at, behavior.FileRead, name.Text), name.Flow))
}

// List implements [shell.System].
func (s *scope) List(at shell.Place, pattern shell.Word) {
	if !isRemote(pattern.Text) && !strings.HasPrefix(pattern.Text, "-") && !catalog.IsAssignment(pattern.Text) {
		s.do(at, behavior.FileRead, pattern.Text, label.Listing)
	}
}

// Write implements [shell.System].
func (s *scope) Write(at shell.Place, name, data shell.Word) {
	if shell.IsSocket(name.Text) {
		s.propagate(s.socket(at, behavior.NetSend, name), data.Flow)
	} else if a := s.do(at, behavior.FileWrite, name.Text); a != nil {
		markTemplate(a, data.Text)
		s.propagate(a, data.Flow.With(settingsIn(data.Text)))
		s.analyzeWrittenCode(at, a, data)
		if file := s.fileOf(a); file != (fileID{}) && strings.Trim(data.Text, ir.Hole+"\n") != "" {
			s.written[file] = data.Text
		}
	}
}

func (s *scope) socket(at shell.Place, c behavior.Capability, name shell.Word) *act.Act {
	return s.do(at, c, name.Text[len("/dev/tcp/"):], label.Plain)
}

// Getenv implements [shell.System].
func (s *scope) Getenv(at shell.Place, name string) shell.Word {
	if name == holeVariable {
		return shell.Unknown(s.carried)
	}
	value := shell.Word{Text: "${" + name + "}"}
	if behavior.IsSensitiveVariable(name) {
		value.Flow = s.propagate(s.emit(at.Line, behavior.EnvRead, name), nil)
	}
	return value
}

// Setenv implements [shell.System].
func (s *scope) Setenv(at shell.Place, name string, value shell.Word) {
	s.assigned[name] = true
	if !s.document && strings.HasPrefix(value.Text, "http") && strings.Contains(value.Text, "://") {
		s.urls[name] = value.Text
	}
	if rows := catalog.RedFlags(name + "="); rows != nil {
		s.apply(shell.Command{Place: at, Args: []shell.Word{{Text: name}, value}}, rows)
	}
}

// ForkBomb implements [shell.System].
func (s *scope) ForkBomb(at shell.Place, function string) {
	s.emit(at.Line, behavior.ProcessExec, function, label.Bomb)
}
