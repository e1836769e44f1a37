package python

import (
	"strings"

	"github.com/skilltest/skilltest/risk/internal/code"
)

// sitePackages stands for whichever folder packages are installed in.
const sitePackages = "~/.local/lib/python3/site-packages"

// dialect is what evaluation knows of Python's standard library.
type dialect struct{}

func (dialect) Builtin(name string) bool {
	switch name {
	case "eval", "exec", "compile", "open", "getattr", "setattr", "__import__", "__builtins__", "__file__",
		"globals", "locals", "vars", "input", "print", "str", "bytes", "bytearray", "chr", "int", "float", "bool",
		"list", "tuple", "set", "dict", "map", "filter", "sorted", "reversed", "enumerate", "zip", "range",
		"len", "min", "max", "sum", "any", "all", "isinstance", "super", "type":
		return true
	}
	return false
}

func (dialect) Resolve(name string) code.Value {
	if owner, member, ok := strings.Cut(name, "."); ok {
		switch owner {
		case "builtins", "__builtins__", "globals()", "locals()", "vars()":
			name = member
		case "posix", "nt":
			name = "os." + member
		case "posixpath":
			name = "os.path." + member
		case "sys":
			name = strings.TrimPrefix(name, "sys.modules.")
		}
		name = strings.TrimSuffix(strings.TrimSuffix(name, ".__dict__"), ".__call__")
	}
	switch name {
	case "os.environ", "os.environb":
		name = code.Environ
	case "pathlib.PosixPath", "pathlib.WindowsPath", "pathlib.PurePath", "pathlib.PurePosixPath":
		name = "pathlib.Path"
	case "__file__":
		return code.TextOf(code.ScriptFile)
	case "os.sep", "os.path.sep":
		return code.TextOf("/")
	case "os.pardir":
		return code.TextOf("..")
	case "os.curdir":
		return code.TextOf(".")
	case "os.devnull":
		return code.TextOf("/dev/null")
	case "sys.executable":
		return code.Value{Kind: code.Text, Text: "python3", Name: name}
	}
	return code.Value{Name: name}
}

func (dialect) Import(module string) code.Import {
	return code.Import{Module: module, Local: strings.HasPrefix(module, ".")}
}

func (dialect) Attribute(v code.Value, name string) code.Value {
	if v.Name == pathType {
		return pathAttribute(v, name)
	}
	if name == "name" && v.Kind == code.Text && strings.HasPrefix(v.Name, "tempfile.") {
		return code.TextOf(v.Text)
	}
	return code.Value{}
}

func (dialect) Operate(operator string, left, right code.Value) code.Value {
	switch {
	case operator == "%" && left.Kind == code.Text:
		return percent(left.Text, right)
	case operator == "/" && (left.Kind == code.Text || right.Kind == code.Text):
		// Nothing but a path can be divided by a string.
		return asPath(code.JoinPath([]code.Value{left, right}, true))
	}
	return code.Value{}
}

func (dialect) Role(c *code.Call) code.Role {
	switch c.Name {
	case "os.getenv", "os.getenvb", code.Environ + ".pop", code.Environ + ".setdefault":
		return code.GetsEnv
	case "__import__", "importlib.__import__":
		if len(c.Args) > 3 || len(c.Keywords) > 0 { // with a fromlist
			return code.Loads
		}
		return code.LoadsRoot
	case "importlib.import_module":
		return code.Loads
	case "getattr":
		return code.GetsMember
	case "map":
		return code.MapsSecond
	case "setattr":
		return code.FillsFirst
	case "json.dump", "pickle.dump", "yaml.dump", "yaml.safe_dump", "shutil.copyfileobj":
		return code.FillsSecond
	case "len", "bool", "any", "all", "isinstance":
		return code.Measures
	}
	switch c.Method() {
	case "get", "__getitem__":
		return code.GetsItem
	case "append", "add":
		return code.Appends
	case "extend", "update":
		return code.Extends
	case "write", "writelines", "writestr", "writerow", "writerows", "insert", "setdefault", "put", "appendleft",
		"add_header", "add_field", "attach", "set_content", "add_attachment", "addfile":
		return code.Absorbs
	case "startswith", "endswith":
		return code.Measures
	}
	return code.NoRole
}

func (dialect) Starts(c *code.Call) bool {
	return strings.HasPrefix(c.Name, "subprocess.") || strings.HasPrefix(c.Name, "asyncio.create_subprocess_")
}

func (dialect) Result(c *code.Call) code.Value {
	if v := pathFunction(c); v.Kind != code.Unknown {
		return v
	}
	first := c.Arg(0)
	switch c.Name {
	case "str", "os.fspath", "os.fsdecode", "os.fsencode", "shlex.quote", "textwrap.dedent", "shutil.which":
		return code.Convert(first, func(s string) string { return s })
	case "list", "tuple", "set", "frozenset", "sorted", "iter":
		if first.Kind == code.List {
			return code.ListOf(append([]code.Value(nil), first.Items()...))
		}
	case "site.getusersitepackages", "sysconfig.get_path":
		return code.TextOf(sitePackages)
	case "site.getsitepackages":
		return code.ListOf([]code.Value{code.TextOf(sitePackages)})
	case "functools.partial":
		if len(c.Args) == 1 {
			return first
		}
	case "vars":
		return code.Value{Name: first.Name}
	case "reversed":
		return code.Reverse(first)
	case "chr":
		return code.Characters(c.Args)
	case "bytes", "bytearray":
		if first.Kind == code.List {
			return code.Characters(first.Items())
		}
		return code.Convert(first, func(s string) string { return s })
	case "shlex.split":
		return code.Split(first, code.Value{})
	case "shlex.join":
		return joinText(" ", first)
	case "urllib.parse.urljoin":
		return code.JoinPath(c.Args, false)
	}
	switch {
	case c.Receiver.Name == pathType:
		return pathMethod(c)
	case c.Receiver.Kind == code.Text:
		return textMethod(c)
	case c.Receiver.Kind == code.Object:
		return dictMethod(c)
	}
	return code.Value{}
}

func textMethod(c *code.Call) code.Value {
	s := c.Receiver
	switch c.Method() {
	case "encode", "decode":
		return code.TextOf(s.Text)
	case "strip", "lstrip", "rstrip":
		return trim(s.Text, c.Method(), c.Arg(0))
	case "lower":
		return code.TextOf(strings.ToLower(s.Text))
	case "upper":
		return code.TextOf(strings.ToUpper(s.Text))
	case "replace":
		return code.Replace(s, c.Arg(0), c.Arg(1), -1)
	case "split":
		if strings.Contains(s.Text, "${") {
			return code.Value{}
		}
		return code.Split(s, c.Arg(0))
	case "join":
		return joinText(s.Text, c.Arg(0))
	case "format":
		return braces(s.Text, c)
	}
	return code.Value{}
}

func trim(s, method string, set code.Value) code.Value {
	cut := " \t\r\n"
	if set.Kind == code.Text && len(set.Text) < 100 {
		cut = set.Text
	}
	if method != "rstrip" {
		s = strings.TrimLeft(s, cut)
	}
	if method != "lstrip" {
		s = strings.TrimRight(s, cut)
	}
	return code.TextOf(s)
}

func joinText(sep string, parts code.Value) code.Value {
	if parts.Kind == code.List {
		return code.Join(parts.Items(), sep)
	}
	if sep == "" && parts.Kind == code.Text {
		return code.TextOf(parts.Text)
	}
	return code.TextOf(code.Hole)
}

func dictMethod(c *code.Call) code.Value {
	method := c.Method()
	if method != "keys" && method != "values" && method != "items" {
		return code.Value{}
	}
	var list []code.Value
	for _, f := range c.Receiver.Fields() {
		switch key := code.TextOf(f.Name); method {
		case "keys":
			list = append(list, key)
		case "values":
			list = append(list, f.Value)
		default:
			list = append(list, code.ListOf([]code.Value{key, f.Value}))
		}
	}
	return code.ListOf(list)
}
