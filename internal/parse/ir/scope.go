package ir

// A scope holds the variables of a module, function, class body or block.
type scope struct {
	parent   *scope
	first    *variable            // a list, while there are few
	index    map[string]*variable // all of them, once there are many
	size     int
	function bool // a function or the module
	class    bool // hidden from the functions inside it
}

type variable struct {
	name   string
	value  Value
	next   *variable
	outer  *variable // the variable that this one stands for, if any
	branch int       // the branch in which value was set
}

// A change is what a variable held before the current branch first set it.
type change struct {
	variable *variable
	before   Value
	branch   int
}

func (s *scope) own(name string) *variable {
	v := s.first
	if s.index != nil {
		v = s.index[name]
	}
	for v != nil && v.name != name {
		v = v.next
	}
	if v != nil && v.outer != nil {
		return v.outer
	}
	return v
}

func (s *scope) find(name string) *variable {
	for ; s != nil; s = s.parent {
		if v := s.own(name); v != nil {
			return v
		}
	}
	return nil
}

// declare returns the variable of that name in s, adding it if need be.
func (e *evaluator) declare(s *scope, name string) *variable {
	if v := s.own(name); v != nil {
		return v
	}
	v := &e.variables.take(1)[0]
	v.name, v.next, v.branch = name, s.first, e.branch
	if s == e.module && e.dialect.Builtin(name) {
		// A binding in a branch that never runs must not hide the built-in.
		v.value, v.branch = e.dialect.Resolve(name), 0
	}
	s.first = v
	const few = 12
	if s.size++; s.index != nil {
		s.index[name] = v
	} else if s.size > few {
		s.index = make(map[string]*variable, 4*few)
		for each := v; each != nil; each = each.next {
			s.index[each.name] = each
		}
	}
	return v
}

// variable returns the variable that a binding of the given kind sets.
func (e *evaluator) variable(how Op, name string) *variable {
	s := e.scope
	switch how {
	case OpAssign:
		if v := s.find(name); v != nil {
			return v
		}
		s = e.module
	case OpHoist:
		for !s.function {
			s = s.parent
		}
	}
	return e.declare(s, name)
}

// outer makes a name stand for the variable of an enclosing scope.
func (e *evaluator) outer(name string) {
	if e.scope == e.module || e.scope.own(name) != nil {
		return
	}
	target := e.variable(OpAssign, name)
	e.declare(e.scope, name).outer = target
}

func (e *evaluator) set(v *variable, value Value) {
	if v.branch != e.branch {
		e.changes = append(e.changes, change{v, v.value, v.branch})
		v.branch = e.branch
	}
	v.value = value
}

func (e *evaluator) read(name string) Value {
	if v := e.scope.find(name); v != nil {
		return v.value
	}
	value := e.dialect.Resolve(name)
	if len(e.stars) > 0 && !e.dialect.Builtin(name) {
		for _, module := range e.stars {
			value = e.either(e.dialect.Resolve(module+"."+name), value)
		}
	}
	return value
}

// maybe runs code that may not run: afterwards each variable that it set has
// either its new value or its old one.
func (e *evaluator) maybe(run func()) {
	outer, mark := e.branch, len(e.changes)
	e.branches++
	e.branch = e.branches
	run()
	for _, c := range e.changes[mark:] {
		c.variable.value, c.variable.branch = e.either(c.variable.value, c.before), c.branch
	}
	e.branch, e.changes = outer, e.changes[:mark]
}

// either returns a value that may be a or b, led by a unless nothing is known of it.
func (e *evaluator) either(a, b Value) Value {
	from := e.graph.join(a.origin, b.origin)
	if a.Kind == Object || b.Kind == Object {
		e.graph.alias(from, a.origin)
		e.graph.alias(from, b.origin)
	}
	if a.nothing {
		a, b = b, a
	}
	if b.nothing {
		a.origin = from
		return a
	}
	if !a.known() {
		a, b = b, a
	}
	var room [maxAlternatives]Value
	options := room[:0]
	for _, v := range [...]*Value{&a, &b} {
		for ; v != nil; v = v.or {
			switch {
			case offers(options, v):
			case len(options) < maxAlternatives:
				options = append(options, *v)
			default:
				e.drop(limitAlternatives, *v)
			}
		}
	}
	first := options[0]
	first.origin, first.or = from, nil
	rest := e.values.take(len(options) - 1)
	for i := len(rest) - 1; i >= 0; i-- {
		rest[i] = options[i+1]
		rest[i].origin, rest[i].or = from, first.or
		first.or = &rest[i]
	}
	return first
}

func offers(options []Value, v *Value) bool {
	for i := range options {
		if o := &options[i]; o.Kind == v.Kind && o.parts == v.parts && o.Name == v.Name &&
			o.Text == v.Text {
			return true
		}
	}
	return false
}
