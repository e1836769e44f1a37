package js

import (
	"strings"

	"github.com/skilltest/skilltest/risk/internal/code"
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

func (dialect) Resolve(name string) code.Value {
	if owner, member, ok := strings.Cut(name, "."); ok {
		switch owner {
		case "globalThis", "global", "window", "self":
			name = member
		}
		name = strings.TrimSuffix(name, ".default")
	}
	switch name {
	case "process.env", "Bun.env", "Deno.env", "import.meta.env":
		name = code.Environ
	case "fs/promises", "dns/promises", "stream/promises", "timers/promises":
		name = strings.Replace(name, "/", ".", 1)
	case "path/posix", "path.posix":
		name = "path"
	case "module.require", "process.mainModule.require", "require.main.require", "process.getBuiltinModule":
		name = "require"
	case "__dirname", "import.meta.dirname", "import.meta.dir":
		return code.TextOf(code.ScriptDir)
	case "__filename", "import.meta.filename", "import.meta.url":
		return code.TextOf(code.ScriptFile)
	case "path.sep":
		return code.TextOf("/")
	case "process.execPath":
		return code.Value{Kind: code.Text, Text: "node", Name: name}
	}
	return code.Value{Name: name}
}

func (dialect) Import(module string) code.Import {
	return code.Import{
		Module: strings.TrimPrefix(module, "node:"),
		Local:  strings.HasPrefix(module, ".") || strings.HasPrefix(module, "/") || strings.HasPrefix(module, code.ScriptDir),
	}
}

func (dialect) Attribute(v code.Value, name string) code.Value {
	if v.Name == "URL()" && (name == "href" || name == "pathname" && strings.HasPrefix(v.Text, code.ScriptDir)) {
		return code.TextOf(v.String())
	}
	if name == "length" && isSequence(v) {
		return code.Value{Kind: code.Number, Text: code.Hole}
	}
	return code.Value{}
}

// isSequence reports whether v is surely a string or an array. The length of
// anything else is a property like any other, and may hold data.
func isSequence(v code.Value) bool {
	switch strings.TrimSuffix(v.Name, ".filter()") {
	case "Object.keys()", "Object.values()", "Object.entries()", "JSON.stringify()", "fs.readFileSync()":
		return true
	}
	return v.Kind == code.Text || v.Kind == code.List
}

// Operate knows nothing: JavaScript's only operator on text is "+".
func (dialect) Operate(string, code.Value, code.Value) code.Value { return code.Value{} }

func (dialect) Role(c *code.Call) code.Role {
	switch c.Name {
	case "require", "import":
		return code.Loads
	case "Reflect.get":
		return code.GetsMember
	case "Object.assign":
		return code.FillsFirst
	case "stream.pipeline", "stream.promises.pipeline":
		return code.Chains
	case "Boolean", "Object.hasOwn", "Array.isArray", "Buffer.byteLength":
		return code.Measures
	}
	switch c.Method() {
	case "get":
		return code.GetsItem
	case "push":
		return code.Appends
	case "unshift", "add", "set", "append", "write", "end", "setHeader", "setRequestHeader":
		return code.Absorbs
	case "pipe":
		return code.Pipes
	case "includes", "startsWith", "endsWith", "hasOwnProperty", "some", "every":
		return code.Measures
	case "map", "forEach":
		return code.Maps
	case "then":
		return code.Continues
	case "call":
		return code.Calls
	case "apply":
		return code.Applies
	}
	return code.NoRole
}

func (dialect) Starts(c *code.Call) bool {
	return strings.HasPrefix(c.Name, "child_process.") || strings.HasPrefix(c.Name, "execa")
}

func (dialect) Result(c *code.Call) code.Value {
	first := c.Arg(0)
	switch c.Name {
	case "os.homedir":
		return code.TextOf("~")
	case "os.tmpdir":
		return code.TextOf("/tmp")
	case "process.cwd", "Deno.cwd":
		return code.TextOf(".")
	case "path.join", "path.resolve":
		return code.JoinPath(c.Args, c.Name == "path.resolve")
	case "path.dirname":
		return code.Dir(first)
	case "String", "path.normalize", "url.fileURLToPath", "fs.realpathSync", "encodeURI", "String.raw":
		return code.Convert(first, func(s string) string { return s })
	case "fs.mkdtempSync", "fs.mkdtemp", "fs.promises.mkdtemp":
		return code.Join([]code.Value{first, {}}, "")
	case "URL", "url.URL":
		return resolveURL(first, c.Arg(1))
	case "String.fromCharCode", "String.fromCodePoint":
		return code.Characters(c.Args)
	case "util.promisify", "Object.freeze", "Promise.resolve":
		return first
	case "module.createRequire":
		return code.Value{Name: "require"}
	}
	if c.Method() == "bind" && c.Receiver.Kind == code.Unknown && len(c.Args) <= 1 {
		return c.Receiver
	}
	if c.Receiver.Kind == code.List {
		return listMethod(c)
	}
	if c.Receiver.Kind == code.Text {
		return textMethod(c)
	}
	return code.Value{}
}

func resolveURL(ref, base code.Value) code.Value {
	if base.Kind == code.Text && !strings.Contains(ref.Text, "://") {
		if base.Text == code.ScriptFile {
			base = code.Dir(base)
		}
		ref = code.JoinPath([]code.Value{base, ref}, false)
	}
	return code.Value{Kind: code.Text, Text: ref.String(), Name: "URL()"}
}

func listMethod(c *code.Call) code.Value {
	items := c.Receiver.Items()
	switch c.Method() {
	case "join":
		if len(c.Args) == 0 {
			return code.Join(items, ",")
		}
		return code.Join(items, c.Args[0].String())
	case "reverse", "toReversed":
		return code.Reverse(c.Receiver)
	case "filter", "sort", "concat":
		all := append([]code.Value(nil), items...)
		if c.Method() == "concat" {
			for _, arg := range c.Args {
				if all = append(all, arg.Items()...); arg.Kind != code.List {
					all = append(all, arg)
				}
			}
		}
		return code.ListOf(all)
	}
	return code.Value{}
}

func textMethod(c *code.Call) code.Value {
	s := c.Receiver
	switch c.Method() {
	case "toString":
		return code.TextOf(s.Text)
	case "trim":
		return code.Convert(s, strings.TrimSpace)
	case "toLowerCase":
		return code.Convert(s, strings.ToLower)
	case "toUpperCase":
		return code.Convert(s, strings.ToUpper)
	case "concat":
		return code.Join(c.Inputs(), "")
	case "replace":
		return code.Replace(s, c.Arg(0), c.Arg(1), 1)
	case "replaceAll":
		return code.Replace(s, c.Arg(0), c.Arg(1), -1)
	case "split":
		if sep := c.Arg(0); sep.Kind == code.Text && !strings.Contains(s.Text, "${") {
			return code.Split(s, sep)
		}
	}
	return code.Value{}
}
