package python

import (
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

const pathType = "pathlib.Path()"

func asPath(v ir.Value) ir.Value {
	return ir.Value{Kind: ir.Text, Text: v.String(), Name: pathType}
}

// pathFunction returns the result of a function that makes a path.
func pathFunction(c *ir.Call) ir.Value {
	switch c.Name {
	case "pathlib.Path":
		if len(c.Args) == 0 {
			return asPath(ir.TextOf("."))
		}
		return asPath(ir.JoinPath(c.Args, true))
	case "pathlib.Path.home":
		return asPath(ir.TextOf("~"))
	case "pathlib.Path.cwd":
		return asPath(ir.TextOf("."))
	case "os.getcwd":
		return ir.TextOf(".")
	case "os.path.join":
		return ir.JoinPath(c.Args, true)
	case "os.path.dirname":
		return ir.Dir(c.Arg(0))
	case "os.path.expanduser", "os.path.abspath", "os.path.realpath", "os.path.normpath":
		return ir.TextOf(c.Arg(0).String())
	case "os.path.expandvars":
		return ir.TextOf(strings.NewReplacer("${HOME}", "~", "$HOME", "~", "%USERPROFILE%", "~").Replace(c.Arg(0).String()))
	case "glob.glob", "glob.iglob":
		return ir.ListOf([]ir.Value{ir.TextOf(c.Arg(0, "pathname").String())})
	case "urllib.request.urlretrieve":
		if name := c.Arg(1, "filename"); name.Kind == ir.Text {
			return ir.ListOf([]ir.Value{ir.TextOf(name.Text), {}})
		}
		return ir.ListOf([]ir.Value{ir.TextOf(temporary(c)), {}})
	case "tempfile.gettempdir":
		return ir.TextOf("/tmp")
	case "tempfile.mkdtemp", "tempfile.mktemp":
		return ir.TextOf(temporary(c))
	case "tempfile.mkstemp":
		return ir.ListOf([]ir.Value{ir.TextOf(temporary(c)), ir.TextOf(temporary(c))})
	case "tempfile.TemporaryDirectory", "tempfile.NamedTemporaryFile":
		return ir.Value{Kind: ir.Text, Text: temporary(c), Name: c.Name + "()"}
	}
	return ir.Value{}
}

func temporary(c *ir.Call) string {
	if dir, ok := c.Keyword("dir"); ok && dir.Kind == ir.Text {
		return dir.Text + "/" + c.Temporary()
	}
	return "/tmp/" + c.Temporary()
}

func pathAttribute(v ir.Value, name string) ir.Value {
	switch name {
	case "parent":
		return asPath(ir.Dir(v))
	case "parents":
		parents := make([]ir.Value, 6)
		for i := range parents {
			v = asPath(ir.Dir(v))
			parents[i] = v
		}
		return ir.ListOf(parents)
	}
	return ir.Value{}
}

func pathMethod(c *ir.Call) ir.Value {
	self := c.Receiver
	below := func(parts ...ir.Value) ir.Value { return asPath(ir.JoinPath(parts, true)) }
	switch c.Method() {
	case "resolve", "absolute", "expanduser":
		return asPath(self)
	case "as_posix", "__str__":
		return ir.TextOf(self.Text)
	case "joinpath":
		return below(append([]ir.Value{self}, c.Args...)...)
	case "with_name":
		return below(ir.Dir(self), c.Arg(0))
	case "with_suffix", "with_stem":
		return below(ir.Dir(self), ir.Value{})
	case "relative_to":
		return asPath(ir.Value{})
	case "glob":
		return ir.ListOf([]ir.Value{below(self, c.Arg(0))})
	case "rglob":
		return ir.ListOf([]ir.Value{below(self, ir.TextOf("**"), c.Arg(0))})
	case "iterdir":
		return ir.ListOf([]ir.Value{below(self, ir.Value{})})
	}
	return ir.Value{}
}
