package steps

import (
	"cmp"
	"strconv"

	"github.com/skilltest/skilltest/internal/parse/ir"
)

// isArgv reports whether n is the argument vector: sys.argv, process.argv or a bare argv.
func isArgv(n *ir.Node) bool {
	return (n.Is(ir.OpName) || n.Is(ir.OpMember)) && n.Text == "argv"
}

// indexedArguments returns the arguments that a program reads as sys.argv[i] or
// process.argv[i] with no fallback, each named after the variable that it is
// assigned to. first is the index of the first argument.
func indexedArguments(program *ir.Program, first int) signature {
	r := argvReader{first: first, modules: map[string]bool{"process": true}}
	program.Inspect(r.visit)
	return r.found
}

type argvReader struct {
	first   int
	modules map[string]bool // the names of sys or process
	bare    bool            // argv was imported by name
	found   signature
}

func (r *argvReader) visit(n *ir.Node) bool {
	switch n.Op {
	case ir.OpEither, ir.OpTest: // it has a fallback, or is only compared
		return false
	case ir.OpDeclare, ir.OpHoist, ir.OpAssign:
		r.assignment(n.Kid(0), n.Kid(1))
	case ir.OpIndex:
		r.read(n, nil)
	}
	return true
}

func (r *argvReader) assignment(target, value *ir.Node) {
	switch {
	case target.Is(ir.OpName) && value.Is(ir.OpModule) && value.Text == "sys":
		r.modules[target.Text] = true
	case target.IsDotted("argv") && isArgv(value) && value.Kid(0).Is(ir.OpModule):
		r.bare = true
	case !target.Is(ir.OpList):
		r.read(value, target)
	case value.Is(ir.OpList):
		for i, each := range target.Kids {
			r.read(value.Kid(i), each)
		}
	default:
		if start, ok := r.sliceStart(value); ok {
			for i, each := range target.Kids {
				if each.Is(ir.OpName) {
					r.add(start+i, each)
				}
			}
		}
	}
}

// read notes value if it is argv[i], or a conversion of it such as int(argv[i]).
func (r *argvReader) read(value, target *ir.Node) {
	const maxConversions = 4
	for i := 0; i < maxConversions && value.Is(ir.OpCall); i++ {
		if object := value.Kid(0).Kid(0); object == nil || object.Is(ir.OpName) || object.Is(ir.OpMember) {
			value = value.Kid(1) // int(x), os.path.abspath(x)
		} else {
			value = object // x.strip()
		}
	}
	if i, ok := integer(value.Kid(1)); ok && value.Is(ir.OpIndex) && r.isVector(value.Kid(0)) {
		r.add(i, target)
	}
}

// sliceStart returns i for argv[i:] and argv.slice(i).
func (r *argvReader) sliceStart(n *ir.Node) (int, bool) {
	vector := n.Kid(0)
	if n.Is(ir.OpCall) && vector.Is(ir.OpMember) && vector.Text == "slice" {
		vector = vector.Kid(0)
	} else if !n.Is(ir.OpSlice) {
		return 0, false
	}
	i, ok := integer(n.Kid(1))
	return i, ok && r.isVector(vector)
}

// isVector is stricter than isArgv: a script's own argv is often already sliced.
func (r *argvReader) isVector(n *ir.Node) bool {
	if owner := n.Kid(0); n.Is(ir.OpMember) {
		return isArgv(n) && owner.Is(ir.OpName) && (owner.Text == "sys" || r.modules[owner.Text])
	}
	return isArgv(n) && r.bare
}

func (r *argvReader) add(index int, target *ir.Node) {
	name := ""
	if target.Is(ir.OpName) || target.Is(ir.OpMember) {
		name = target.Text
	}
	if at := index - r.first; at >= 0 && at < maxParameters {
		r.found = r.found.withName(at, name)
	}
}

// withName extends sig to hold position at, and names that unless it has a name.
func (sig signature) withName(at int, name string) signature {
	for len(sig) <= at {
		sig = append(sig, parameter{})
	}
	sig[at].name = cmp.Or(sig[at].name, name)
	return sig
}

func integer(n *ir.Node) (int, bool) {
	if !n.Is(ir.OpNumber) {
		return 0, false
	}
	i, err := strconv.Atoi(n.Text)
	return i, err == nil
}
