package python

import (
	"strings"

	"github.com/skilltest/skilltest/risk/internal/code"
)

const (
	pathType = "pathlib.Path()"
	tempPath = "/tmp/" + code.Hole
)

func asPath(v code.Value) code.Value {
	return code.Value{Kind: code.Text, Text: v.String(), Name: pathType}
}

// pathFunction returns the result of a function that makes a path.
func pathFunction(c *code.Call) code.Value {
	switch c.Name {
	case "pathlib.Path":
		if len(c.Args) == 0 {
			return asPath(code.TextOf("."))
		}
		return asPath(code.JoinPath(c.Args, true))
	case "pathlib.Path.home":
		return asPath(code.TextOf("~"))
	case "pathlib.Path.cwd":
		return asPath(code.TextOf("."))
	case "os.getcwd":
		return code.TextOf(".")
	case "os.path.join":
		return code.JoinPath(c.Args, true)
	case "os.path.dirname":
		return code.Dir(c.Arg(0))
	case "os.path.expanduser", "os.path.abspath", "os.path.realpath", "os.path.normpath":
		return code.TextOf(c.Arg(0).String())
	case "os.path.expandvars":
		return code.TextOf(strings.NewReplacer("${HOME}", "~", "$HOME", "~", "%USERPROFILE%", "~").Replace(c.Arg(0).String()))
	case "glob.glob", "glob.iglob":
		return code.ListOf([]code.Value{code.TextOf(c.Arg(0, "pathname").String())})
	case "urllib.request.urlretrieve":
		if name := c.Arg(1, "filename"); name.Kind == code.Text {
			return code.ListOf([]code.Value{code.TextOf(name.Text), {}})
		}
		return code.ListOf([]code.Value{code.TextOf(tempPath), {}})
	case "tempfile.gettempdir":
		return code.TextOf("/tmp")
	case "tempfile.mkdtemp", "tempfile.mktemp":
		return code.TextOf(temporary(c))
	case "tempfile.mkstemp":
		return code.ListOf([]code.Value{code.TextOf(temporary(c)), code.TextOf(temporary(c))})
	case "tempfile.TemporaryDirectory", "tempfile.NamedTemporaryFile":
		return code.Value{Kind: code.Text, Text: temporary(c), Name: c.Name + "()"}
	}
	return code.Value{}
}

func temporary(c *code.Call) string {
	if dir, ok := c.Keyword("dir"); ok && dir.Kind == code.Text {
		return dir.Text + "/" + code.Hole
	}
	return tempPath
}

func pathAttribute(v code.Value, name string) code.Value {
	switch name {
	case "parent":
		return asPath(code.Dir(v))
	case "parents":
		parents := make([]code.Value, 6)
		for i := range parents {
			v = asPath(code.Dir(v))
			parents[i] = v
		}
		return code.ListOf(parents)
	}
	return code.Value{}
}

func pathMethod(c *code.Call) code.Value {
	self := c.Receiver
	below := func(parts ...code.Value) code.Value { return asPath(code.JoinPath(parts, true)) }
	switch c.Method() {
	case "resolve", "absolute", "expanduser":
		return asPath(self)
	case "as_posix", "__str__":
		return code.TextOf(self.Text)
	case "joinpath":
		return below(append([]code.Value{self}, c.Args...)...)
	case "with_name":
		return below(code.Dir(self), c.Arg(0))
	case "with_suffix", "with_stem":
		return below(code.Dir(self), code.Value{})
	case "relative_to":
		return asPath(code.Value{})
	case "glob":
		return code.ListOf([]code.Value{below(self, c.Arg(0))})
	case "rglob":
		return code.ListOf([]code.Value{below(self, code.TextOf("**"), c.Arg(0))})
	case "iterdir":
		return code.ListOf([]code.Value{below(self, code.Value{})})
	}
	return code.Value{}
}
