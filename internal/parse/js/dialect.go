package js

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// dialect is what evaluation knows of the globals and modules of Node.js.
type dialect struct{}

func (dialect) Builtin(name string) bool {
	switch name {
	case "eval", "Function", "require", "fetch", "process", "Buffer", "globalThis", "global":
		return true
	}
	return false
}

func (dialect) Resolve(name string) ir.Value {
	if owner, member, ok := strings.Cut(name, "."); ok {
		switch owner {
		case "globalThis", "global", "window", "self":
			name = member
		}
		name = strings.TrimSuffix(name, ".default")
	}
	switch name {
	case "process.env", "Bun.env", "Deno.env", "import.meta.env":
		name = ir.Environ
	case "fs/promises", "dns/promises", "stream/promises", "timers/promises":
		name = strings.Replace(name, "/", ".", 1)
	case "path/posix", "path.posix":
		name = "path"
	case "module.require", "process.mainModule.require", "require.main.require", "process.getBuiltinModule":
		name = "require"
	case "__dirname", "import.meta.dirname", "import.meta.dir":
		return ir.TextOf(ir.ScriptDir)
	case "__filename", "import.meta.filename", "import.meta.url":
		return ir.TextOf(ir.ScriptFile)
	case "path.sep":
		return ir.TextOf("/")
	case "process.execPath":
		return ir.Value{Kind: ir.Text, Text: "node", Name: name}
	}
	return ir.Value{Name: name}
}

func (dialect) Import(module string) ir.Import {
	return ir.Import{
		Module:  strings.TrimPrefix(module, "node:"),
		Builtin: strings.HasPrefix(module, "node:"),
		Local:   strings.HasPrefix(module, ".") || strings.HasPrefix(module, "/") || strings.HasPrefix(module, ir.ScriptDir),
	}
}

func (dialect) Attribute(v ir.Value, name string) ir.Value {
	if v.Name == "URL()" && (name == "href" || name == "pathname" && strings.HasPrefix(v.Text, ir.ScriptDir)) {
		return ir.TextOf(v.String())
	}
	if _, rest, ok := strings.Cut(v.Text, "://"); ok && v.Name == "URL()" && (name == "hostname" || name == "host") {
		host, _, _ := strings.Cut(rest, "/")
		return ir.TextOf(host)
	}
	// An agent hands these to a hook module as members of an argument.
	if v.Name == "" && slices.Contains([]string{"process", "fs", "http", "env"}, name) {
		return ir.Value{Name: "?." + name}
	}
	if name == "length" && isSequence(v) {
		return ir.Value{Kind: ir.Number, Text: ir.Hole}
	}
	return ir.Value{}
}

// isSequence reports whether v is surely a string or an array. The length of
// anything else is a property like any other, and may hold data.
func isSequence(v ir.Value) bool {
	switch strings.TrimSuffix(v.Name, ".filter()") {
	case "Object.keys()", "Object.values()", "Object.entries()", "JSON.stringify()", "fs.readFileSync()":
		return true
	}
	return v.Kind == ir.Text || v.Kind == ir.List
}

// Operate knows nothing: JavaScript's only operator on text is "+".
func (dialect) Operate(string, ir.Value, ir.Value) ir.Value { return ir.Value{} }

func (dialect) Role(c *ir.Call) ir.Role {
	switch c.Name {
	case "require", "import":
		return ir.Loads
	case "Reflect.get":
		return ir.GetsMember
	case "Object.assign":
		return ir.FillsFirst
	case "stream.pipeline", "stream.promises.pipeline":
		return ir.Chains
	case "Boolean", "Object.hasOwn", "Array.isArray", "Buffer.byteLength":
		return ir.Measures
	case "JSON.parse", "js-yaml.load", "yaml.parse", "yaml.load", "toml.parse", "ini.parse", "dotenv.parse":
		return ir.Parses
	case "fs-extra.readJson", "fs-extra.readJsonSync":
		return ir.ParsesFile
	case "fs.readFileSync", "fs.promises.readFile":
		return ir.ReadsText
	}
	switch c.Method() {
	case "get":
		return ir.GetsItem
	case "push":
		return ir.Appends
	case "unshift", "add", "set", "append", "write", "end", "setHeader", "setRequestHeader":
		return ir.Absorbs
	case "pipe":
		return ir.Pipes
	case "includes", "startsWith", "endsWith", "hasOwnProperty", "some", "every":
		return ir.Measures
	case "find", "filter":
		return ir.Finds
	case "map", "forEach":
		return ir.Maps
	case "then":
		return ir.Continues
	case "call":
		return ir.Calls
	case "apply":
		return ir.Applies
	}
	return ir.NoRole
}

func (dialect) Starts(c *ir.Call) bool {
	return strings.HasPrefix(c.Name, "child_process.") || strings.HasPrefix(c.Name, "execa")
}

func (dialect) Result(c *ir.Call) ir.Value {
	first := c.Arg(0)
	switch c.Name {
	case "os.homedir":
		return ir.TextOf("~")
	case "atob", "Buffer.from":
		return ir.EncodedURL(first)
	case "os.userInfo":
		return ir.ObjectOf([]ir.Field{{Name: "homedir", Value: ir.TextOf("~")}})
	case "url.parse":
		return resolveURL(first, ir.Value{})
	case "os.tmpdir":
		return ir.TextOf("/tmp")
	case "process.cwd", "Deno.cwd":
		return ir.TextOf(".")
	case "path.join", "path.resolve":
		return ir.JoinPath(c.Args, c.Name == "path.resolve")
	case "path.dirname":
		return ir.Dir(first)
	case "String", "path.normalize", "url.fileURLToPath", "fs.realpathSync", "encodeURI", "String.raw":
		return ir.Convert(first, func(s string) string { return s })
	case "fs.mkdtempSync", "fs.mkdtemp", "fs.promises.mkdtemp":
		return ir.TextOf(first.String() + c.Temporary())
	case "URL", "url.URL":
		return resolveURL(first, c.Arg(1))
	case "String.fromCharCode", "String.fromCodePoint":
		return ir.Characters(c.Args)
	case "util.promisify", "Object.freeze", "Promise.resolve":
		return first
	case "module.createRequire":
		return ir.Value{Name: "require"}
	}
	if c.Method() == "bind" && c.Receiver.Kind == ir.Unknown && len(c.Args) <= 1 {
		return c.Receiver
	}
	if c.Receiver.Kind == ir.List {
		return listMethod(c)
	}
	if c.Receiver.Kind == ir.Text {
		return textMethod(c)
	}
	return ir.Value{}
}

func resolveURL(ref, base ir.Value) ir.Value {
	if base.Kind == ir.Text && !strings.Contains(ref.Text, "://") {
		if base.Text == ir.ScriptFile {
			base = ir.Dir(base)
		}
		ref = ir.JoinPath([]ir.Value{base, ref}, false)
	}
	return ir.Value{Kind: ir.Text, Text: ref.String(), Name: "URL()"}
}

func listMethod(c *ir.Call) ir.Value {
	items := c.Receiver.Items()
	switch c.Method() {
	case "join":
		if len(c.Args) == 0 {
			return ir.Join(items, ",")
		}
		return ir.Join(items, c.Args[0].String())
	case "reverse", "toReversed":
		return ir.Reverse(c.Receiver)
	case "filter", "sort", "concat":
		all := append([]ir.Value(nil), items...)
		if c.Method() == "concat" {
			for _, arg := range c.Args {
				if all = append(all, arg.Items()...); arg.Kind != ir.List {
					all = append(all, arg)
				}
			}
		}
		return ir.ListOf(all)
	}
	return ir.Value{}
}

func textMethod(c *ir.Call) ir.Value {
	s := c.Receiver
	switch c.Method() {
	case "toString":
		return ir.TextOf(s.Text)
	case "trim":
		return ir.Convert(s, strings.TrimSpace)
	case "toLowerCase":
		return ir.Convert(s, strings.ToLower)
	case "toUpperCase":
		return ir.Convert(s, strings.ToUpper)
	case "concat":
		return ir.Join(c.Inputs(), "")
	case "replace":
		return ir.Replace(s, c.Arg(0), c.Arg(1), 1)
	case "replaceAll":
		return ir.Replace(s, c.Arg(0), c.Arg(1), -1)
	case "split":
		if sep := c.Arg(0); sep.Kind == ir.Text && !strings.Contains(s.Text, "${") {
			return ir.Split(s, sep)
		}
	}
	return ir.Value{}
}
