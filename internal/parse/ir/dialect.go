package ir

// A Dialect is what evaluation must know of one language and its standard
// library. Its methods are pure and need not care for data flow. Each returns
// the zero Value for what it does not know.
type Dialect interface {
	// Builtin reports whether the name has a meaning before anything binds it.
	Builtin(name string) bool
	// Resolve returns the value of a dotted name that no variable hides: a
	// constant, or a value with the canonical Name. The environment is [Environ].
	Resolve(name string) Value
	// Import describes the loading of a module that is named at run time.
	Import(module string) Import
	// Attribute returns a property of a value that is not an object. One that is
	// a Number carries none of the value's data.
	Attribute(v Value, name string) Value
	// Operate returns the result of an OpBinary.
	Operate(operator string, left, right Value) Value
	// Role says which part a call plays in evaluation.
	Role(c *Call) Role
	// Starts reports whether a call starts another program.
	Starts(c *Call) bool
	// Result returns what a call with no role returns.
	Result(c *Call) Value
}

// A Role is a meaning of a call that a function from values to a value cannot
// express.
type Role uint8

// The roles.
const (
	NoRole      Role = iota
	Loads            // returns the module that its first argument names
	LoadsRoot        // the same, but returns the top package of a dotted name
	GetsMember       // returns the member of its first argument that the second names
	GetsItem         // returns the receiver's item for a key, or the second argument
	GetsEnv          // the same, of the environment
	Appends          // adds its arguments to the receiver
	Extends          // adds the elements or fields of its arguments to the receiver
	Absorbs          // keeps its arguments in the receiver in some other way
	FillsFirst       // keeps its other arguments in the first
	FillsSecond      // writes its first argument to the second
	Pipes            // writes the receiver to its argument
	Chains           // writes each of its arguments to the next
	Measures         // returns a count or a truth value, which carries no data
	Maps             // calls its argument on each element of the receiver
	MapsSecond       // calls its first argument on each element of the second
	Continues        // calls its argument on the receiver
	Calls            // calls the receiver with all arguments but the first
	Applies          // calls the receiver with the elements of the second argument
	Spawns           // calls its "target" with its "args", or its first argument with the others
	ReadsText        // returns the text of a file
	Parses           // returns the data that its first argument, a text or an open file, spells
	ParsesFile       // returns the data in the file that its first argument names
	ParsesInto       // adds that data to the receiver
	Searches         // returns what the pattern in its first argument matches in the second
	AddsOption       // declares a command-line option, which may have a "default"
	Collects         // returns an object whose fields are its keywords
	Finds            // returns the elements of the receiver, or the first, that its argument accepts
)
