package shell

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/risk/internal/code"
)

// call walks a simple command. Those that only move values about are done here.
func (w *walker) call(c *syntax.CallExpr, in Word) Word {
	w.assign(c.Assigns)
	args := w.fields(c.Args)
	if len(args) == 0 {
		return Word{}
	}
	if body := w.funcs[args[0].Text]; body != nil && w.calls < maxCalls && w.afford(body) {
		return w.invoke(body, args[1:], in)
	}
	last := args[len(args)-1]
	switch args[0].Text {
	case "cd", "pushd":
		if len(args) == 1 {
			last.Text = "~"
		}
		w.dir = Resolve(w.dir, last.Text)
	case "trap":
		if len(args) > 2 {
			w.traps = append(w.traps, trap{args[1].Text, w.at(c).Line})
		}
	case "popd":
		w.dir = ""
	case "pwd":
		return Word{Text: Resolve(w.dir, ".")}
	case "read", "mapfile", "readarray":
		for _, name := range args[1:] {
			w.vars[name.Text] = Item(in)
		}
	case "dirname":
		return Word{parent(last.Text), last.Flow}
	case "realpath", "readlink":
		return last
	case "echo", "printf":
		return printed(args)
	default:
		out := w.sys.Run(Command{w.at(c), args, in})
		if w.funcs[args[0].Text] != nil {
			return Unknown(out.Flow)
		}
		return out
	}
	return Word{}
}

// Item is one of the lines of some output: a path below a known folder if the
// output lists one, and otherwise unknown.
func Item(lines Word) Word {
	if strings.HasSuffix(lines.Text, "/"+code.Hole) && len(lines.Text) < maxFolder && !strings.Contains(lines.Text, "\n") {
		return lines
	}
	return Unknown(lines.Flow)
}

// Resolve returns name as seen from dir.
func Resolve(dir, name string) string {
	switch {
	case name == "-":
		return ""
	case dir == "" || name == "" || strings.ContainsRune("/~$"+code.Hole, rune(name[0])):
		return name
	case len(dir) > maxFolder:
		return code.Hole + "/" + name
	}
	return dir + "/" + name
}

func parent(name string) string {
	if strings.HasSuffix(name, code.Hole) {
		return code.Hole
	}
	if !strings.Contains(name, "/") && strings.HasPrefix(name, "$") {
		return name + "/.."
	}
	return path.Dir(name)
}

// printed is the output of echo or printf.
func printed(args []Word) (out Word) {
	var texts []string
	for _, a := range args[1:] {
		out.Flow = out.Flow.With(a.Flow)
		if len(texts) > 0 || a.Text != "-e" && a.Text != "-n" {
			texts = append(texts, a.Text)
		}
	}
	if args[0].Text == "printf" && len(texts) > 0 {
		pieces := strings.SplitN(texts[0], "%s", len(texts))
		for i := range len(pieces) - 1 {
			pieces[i] += texts[i+1]
		}
		texts = []string{strings.Join(pieces, "")}
	}
	out.Text = strings.ReplaceAll(strings.Join(texts, " "), `\n`, "\n")
	return out
}

// positional returns the value of $1, $2 and so on.
func (w *walker) positional(name string) (Word, bool) {
	n, err := strconv.Atoi(name)
	switch {
	case name == "BASH_SOURCE" || name == "0":
		return Word{Text: code.ScriptFile}, true
	case name == "@" || name == "*":
		var all Word
		for _, a := range w.args {
			all = join(all, a)
		}
		if all.Text == "" || len(all.Text) > maxValue {
			all.Text = code.Hole
		}
		return all, true
	case err != nil:
		return Word{}, false
	case n >= 1 && n <= len(w.args) && len(w.args[n-1].Text) <= maxValue:
		return w.args[n-1], true
	}
	return Unknown(nil), true
}
