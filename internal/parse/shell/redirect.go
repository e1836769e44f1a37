package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An output is a file that a statement writes.
type output struct {
	name   Word
	stdout bool
}

// stmt walks a command between its redirections.
func (w *walker) stmt(s *syntax.Stmt, in Word) Word {
	if w.depth == maxNesting {
		w.sys.Reached(limitNesting)
		return Unknown(in.Flow)
	}
	w.depth++
	defer func() { w.depth-- }()
	var outputs []output
	for _, r := range s.Redirs {
		name := w.redirected(r)
		switch {
		case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc:
			in = w.word(r.Hdoc)
		case r.Op == syntax.WordHdoc:
			in = name
		case isDescriptor(name.Text):
		case r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut || r.Op == syntax.DplIn:
			in = w.read(r, name)
		case r.Op == syntax.DplOut && IsSocket(name.Text): // both ways, as in a reverse shell
			if reply := w.read(r, name); in.Text == "" {
				in = reply
			}
			fallthrough
		default:
			outputs = append(outputs, output{name, r.N == nil || r.N.Value == "1"})
		}
	}
	captured := w.captured
	w.captured = captured || len(outputs) > 0 && outputs[0].stdout && outputs[0].name.Text != "/dev/null"
	out := w.command(s.Cmd, in)
	w.captured = captured
	for _, o := range outputs {
		var data Word
		if o.stdout {
			data, out = out, data
		}
		w.sys.Write(w.at(s), o.name, data)
	}
	return out
}

func (w *walker) read(r *syntax.Redirect, name Word) Word {
	if name.Text == Pipe {
		return Unknown(name.Flow)
	}
	return w.sys.Read(w.at(r), name)
}

// redirected returns the name that a redirection leads to, through any
// descriptor that an earlier one opened.
func (w *walker) redirected(r *syntax.Redirect) Word {
	name := w.word(r.Word)
	if file, open := w.files[name.Text]; open && (r.Op == syntax.DplIn || r.Op == syntax.DplOut) {
		return file
	}
	if r.N != nil && r.N.Value > "2" && !isDescriptor(name.Text) {
		w.files[r.N.Value] = name
	}
	return name
}

func isDescriptor(name string) bool { return strings.Trim(name, "0123456789-") == "" }

// IsSocket reports whether a redirection to name opens a connection.
func IsSocket(name string) bool {
	return strings.HasPrefix(name, "/dev/tcp/") || strings.HasPrefix(name, "/dev/udp/")
}
