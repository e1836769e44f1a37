package python

import (
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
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

func (dialect) Resolve(name string) ir.Value {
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
		name = ir.Environ
	case "pathlib.PosixPath", "pathlib.WindowsPath", "pathlib.PurePath", "pathlib.PurePosixPath":
		name = "pathlib.Path"
	case "__file__":
		return ir.TextOf(ir.ScriptFile)
	case "os.sep", "os.path.sep":
		return ir.TextOf("/")
	case "os.pardir":
		return ir.TextOf("..")
	case "os.curdir":
		return ir.TextOf(".")
	case "os.devnull":
		return ir.TextOf("/dev/null")
	case "sys.executable":
		return ir.Value{Kind: ir.Text, Text: "python3", Name: name}
	}
	return ir.Value{Name: name}
}

func (dialect) Import(module string) ir.Import {
	return ir.Import{Module: module, Local: strings.HasPrefix(module, ".")}
}

func (dialect) Attribute(v ir.Value, name string) ir.Value {
	if v.Name == pathType {
		return pathAttribute(v, name)
	}
	if name == "name" && v.Kind == ir.Text && strings.HasPrefix(v.Name, "tempfile.") {
		return ir.TextOf(v.Text)
	}
	return ir.Value{}
}

func (dialect) Operate(operator string, left, right ir.Value) ir.Value {
	switch {
	case operator == "%" && left.Kind == ir.Text:
		return percent(left.Text, right)
	case operator == "/" && (left.Kind == ir.Text || right.Kind == ir.Text):
		// Nothing but a path can be divided by a string.
		return asPath(ir.JoinPath([]ir.Value{left, right}, true))
	}
	return ir.Value{}
}

func (dialect) Role(c *ir.Call) ir.Role {
	switch c.Name {
	case "os.getenv", "os.getenvb", ir.Environ + ".pop", ir.Environ + ".setdefault":
		return ir.GetsEnv
	case "__import__", "importlib.__import__":
		if len(c.Args) > 3 || len(c.Keywords) > 0 { // with a fromlist
			return ir.Loads
		}
		return ir.LoadsRoot
	case "importlib.import_module":
		return ir.Loads
	case "getattr":
		return ir.GetsMember
	case "map":
		return ir.MapsSecond
	case "setattr":
		return ir.FillsFirst
	case "json.dump", "pickle.dump", "yaml.dump", "yaml.safe_dump", "shutil.copyfileobj":
		return ir.FillsSecond
	case "len", "bool", "any", "all", "isinstance":
		return ir.Measures
	case "json.load", "json.loads", "yaml.load", "yaml.safe_load", "tomllib.load", "tomllib.loads", "tomli.load", "tomli.loads", "toml.loads":
		return ir.Parses
	case "threading.Thread", "multiprocessing.Process", "asyncio.to_thread", "concurrent.futures.ThreadPoolExecutor().submit", "atexit.register":
		return ir.Spawns
	case "dict", "types.SimpleNamespace":
		return ir.Collects
	case "re.search", "re.match", "re.findall":
		return ir.Searches
	case "toml.load", "dotenv.dotenv_values":
		return ir.ParsesFile
	case "configparser.ConfigParser().read":
		return ir.ParsesInto
	case "open().read", pathType + ".read_text":
		return ir.ReadsText
	}
	switch c.Method() {
	case "get", "__getitem__":
		return ir.GetsItem
	case "append", "add":
		return ir.Appends
	case "extend", "update":
		return ir.Extends
	case "write", "writelines", "writestr", "writerow", "writerows", "insert", "setdefault", "put", "appendleft",
		"add_header", "add_field", "attach", "set_content", "add_attachment", "addfile":
		return ir.Absorbs
	case "add_argument":
		return ir.AddsOption
	case "startswith", "endswith":
		return ir.Measures
	}
	return ir.NoRole
}

func (dialect) Starts(c *ir.Call) bool {
	return strings.HasPrefix(c.Name, "subprocess.") || strings.HasPrefix(c.Name, "asyncio.create_subprocess_")
}

func (dialect) Result(c *ir.Call) ir.Value {
	if v := pathFunction(c); v.Kind != ir.Unknown {
		return v
	}
	first := c.Arg(0)
	switch c.Name {
	case "str", "os.fspath", "os.fsdecode", "os.fsencode", "shlex.quote", "textwrap.dedent", "shutil.which":
		return ir.Convert(first, func(s string) string { return s })
	case "list", "tuple", "set", "frozenset", "sorted", "iter":
		if first.Kind == ir.List {
			return ir.ListOf(append([]ir.Value(nil), first.Items()...))
		}
	case "site.getusersitepackages", "sysconfig.get_path":
		return ir.TextOf(sitePackages)
	case "site.getsitepackages":
		return ir.ListOf([]ir.Value{ir.TextOf(sitePackages)})
	case "base64.b64decode", "base64.urlsafe_b64decode":
		return ir.EncodedURL(first)
	case "configparser.ConfigParser":
		parser := ir.ObjectOf(nil)
		parser.Name = c.Name + "()"
		return parser
	case "urllib.parse.urlparse", "urllib.parse.urlsplit":
		if _, rest, ok := strings.Cut(first.Text, "://"); ok {
			host, _, _ := strings.Cut(rest, "/")
			return ir.ObjectOf([]ir.Field{{Name: "netloc", Value: ir.TextOf(host)}, {Name: "hostname", Value: ir.TextOf(host)}})
		}
	case "functools.partial":
		if len(c.Args) == 1 {
			return first
		}
	case "vars":
		return ir.Value{Name: first.Name}
	case "reversed":
		return ir.Reverse(first)
	case "chr":
		return ir.Characters(c.Args)
	case "bytes", "bytearray":
		if first.Kind == ir.List {
			return ir.Characters(first.Items())
		}
		return ir.Convert(first, func(s string) string { return s })
	case "shlex.split":
		return ir.Split(first, ir.Value{})
	case "shlex.join":
		return joinText(" ", first)
	case "urllib.parse.urljoin":
		if strings.Contains(c.Arg(1).Text, "://") {
			return ir.TextOf(c.Arg(1).Text)
		}
		return ir.JoinPath(c.Args, false)
	}
	switch {
	case c.Receiver.Name == pathType:
		return pathMethod(c)
	case c.Receiver.Kind == ir.Text:
		return textMethod(c)
	case c.Receiver.Kind == ir.Object:
		return dictMethod(c)
	}
	return ir.Value{}
}

func textMethod(c *ir.Call) ir.Value {
	s := c.Receiver
	switch c.Method() {
	case "encode", "decode":
		return ir.TextOf(s.Text)
	case "strip", "lstrip", "rstrip":
		return trim(s.Text, c.Method(), c.Arg(0))
	case "lower":
		return ir.TextOf(strings.ToLower(s.Text))
	case "upper":
		return ir.TextOf(strings.ToUpper(s.Text))
	case "replace":
		return ir.Replace(s, c.Arg(0), c.Arg(1), -1)
	case "split":
		if strings.Contains(s.Text, "${") {
			return ir.Value{}
		}
		return ir.Split(s, c.Arg(0))
	case "join":
		return joinText(s.Text, c.Arg(0))
	case "format":
		return braces(s.Text, c)
	}
	return ir.Value{}
}

func trim(s, method string, set ir.Value) ir.Value {
	cut := " \t\r\n"
	if set.Kind == ir.Text && len(set.Text) < 100 {
		cut = set.Text
	}
	if method != "rstrip" {
		s = strings.TrimLeft(s, cut)
	}
	if method != "lstrip" {
		s = strings.TrimRight(s, cut)
	}
	return ir.TextOf(s)
}

func joinText(sep string, parts ir.Value) ir.Value {
	if parts.Kind == ir.List {
		return ir.Join(parts.Items(), sep)
	}
	if sep == "" && parts.Kind == ir.Text {
		return ir.TextOf(parts.Text)
	}
	return ir.TextOf(ir.Hole)
}

func dictMethod(c *ir.Call) ir.Value {
	method := c.Method()
	if method != "keys" && method != "values" && method != "items" {
		return ir.Value{}
	}
	var list []ir.Value
	for _, f := range c.Receiver.Fields() {
		switch key := ir.TextOf(f.Name); method {
		case "keys":
			list = append(list, key)
		case "values":
			list = append(list, f.Value)
		default:
			list = append(list, ir.ListOf([]ir.Value{key, f.Value}))
		}
	}
	return ir.ListOf(list)
}
