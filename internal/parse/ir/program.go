// Package ir describes what a script does in terms that belong to no one
// language: what it imports, what it calls and with which values, and where
// those values come from. It knows no rule and no capability.
//
// A front end parses source into a tree of [Node] and hands it to [Evaluate]
// with its [Dialect]. Nothing is ever run, and the work is linear in the size
// of the source.
package ir

import (
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/limit"
)

// A Program is what could be learnt from one source text. Lines count from 1.
type Program struct {
	Imports []Import
	// Calls holds every call and every read of the environment. One inside a
	// function or a loop, or after a branch, may appear several times: once for
	// each set of values that reaches it.
	// Functions that nothing calls are included.
	Calls []*Call
	// Strings holds the string literals, escapes decoded, in source order.
	// The parts that a template leaves open are a [Hole].
	Strings  []Literal
	Comments []Literal // without their markers; docstrings are comments
	// Functions holds the declarations of Python functions, in source order.
	Functions []Function
	// Partial reports that some of the source could not be read, because it is
	// broken, nested too deeply or builds enormous values. The rest is still described.
	Partial bool
	// Limits says what was left unread or forgotten for any reason but a syntax error.
	Limits limit.Log
	// DroppedNames holds the functions and modules that a limit made a variable or a container forget.
	DroppedNames []DroppedName
	// ExtraWork is roughly how many bytes were evaluated beyond a multiple of the source's size.
	ExtraWork int

	graph   graph
	root    *Node
	nodes   int
	globals *variable
	entries []entry
	jumps   []origin // the guard of each
}

// An Import names a module that the source loads, by a statement or by a call.
type Import struct {
	// Module is spelled as in the source, less any "node:": "os.path",
	// ".helpers", "fs/promises", "./lib/x.js".
	Module string
	Names  []string // what Python's "from" takes from it; these may be modules too
	Line   int
	// Local reports a relative or absolute path. A plain Python name may still
	// be a file beside the script, which only the caller can tell.
	Local bool
	// Builtin reports that the module was spelled with "node:".
	Builtin bool
	// Optional reports that the script may run without the module: the import is
	// in the body of a "try", or of "if TYPE_CHECKING".
	Optional bool
}

// A Literal is a piece of text from the source, with the line it starts on.
type Literal struct {
	Text string
	Line int
}

// Names of the calls that stand for things which are not spelled as calls, or
// have many spellings.
const (
	// Getenv reads the one variable that its argument names: os.environ["X"],
	// os.getenv("X"), process.env.X, const {X} = process.env.
	Getenv = "<getenv>"
	// Environ uses the whole environment: copies, iterates or passes it on.
	Environ = "<environ>"
	// Pick takes from its receiver the one field that its argument names, which
	// is spelled as a variable: x["PORT"], or the line of x that starts with "PORT=".
	Pick = "<pick>"
)

// A Call is a call, a construction with "new" or a tagged template.
type Call struct {
	// Name is the callee, resolved through imports, aliases and variables:
	//
	//	subprocess.run, child_process.exec   a member of a module
	//	fs.promises.readFile                 also for "fs/promises"
	//	open, eval, fetch, Function          a built-in, or a name never bound
	//	requests.Session().post              a method of what a call returned
	//	pathlib.Path().read_text             any path, however it was derived
	//	?.exec                               a method of anything else
	//	os.?                                 a member whose name is computed
	//	?                                    any other unknown callee
	//	<local>.main                         a function or class of this source
	//
	// A local JavaScript module keeps its path: "./lib/x.js.run".
	Name string
	Line int
	// Site is the call's [OpCall] node. It is nil for a call that is only implied.
	Site *Node
	// Receiver is the value before the last dot: the path of a Path, or the
	// result of open(...), whose Call gives the arguments that it was made with.
	Receiver Value
	Args     []Value
	Keywords []Field // Python's; for JavaScript's options see [Call.Keyword]
	// Unbounded reports that the call is in a loop not known to end within a few turns.
	Unbounded bool

	serial         int32
	guard, skipped origin // see control
}

// Temporary returns the name of the temporary file that this very call makes.
func (c *Call) Temporary() string { return Temporary("call" + strconv.Itoa(int(c.serial))) }

// Method returns the last part of the call's name.
func (c *Call) Method() string { return c.Name[strings.LastIndexByte(c.Name, '.')+1:] }

// Arg returns the argument at index i, or else the first of the keywords that
// the call has, or else the zero Value.
func (c *Call) Arg(i int, keywords ...string) Value {
	if i >= 0 && i < len(c.Args) {
		return c.Args[i]
	}
	for _, name := range keywords {
		if v, ok := c.Keyword(name); ok {
			return v
		}
	}
	return Value{}
}

// Keyword returns a keyword argument, or failing that the field of that name
// in the last argument that is an object with such a field.
func (c *Call) Keyword(name string) (Value, bool) {
	if v, ok := lookup(c.Keywords, name); ok {
		return v, true
	}
	for i := len(c.Args) - 1; i >= 0; i-- {
		if v, ok := c.Args[i].Field(name); ok {
			return v, true
		}
	}
	return Value{}, false
}

// Inputs returns the receiver and all the arguments.
func (c *Call) Inputs() []Value {
	in := make([]Value, 0, 1+len(c.Args)+len(c.Keywords))
	in = append(append(in, c.Receiver), c.Args...)
	for _, k := range c.Keywords {
		in = append(in, k.Value)
	}
	return in
}
