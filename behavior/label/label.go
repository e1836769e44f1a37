// Package label is the register of the circumstances that a fact can carry and
// a rule can ask for, such as "declared" or "startup".
//
// A [Label] can only be one of this package's variables, so a misspelt one is
// a compile error in Go and a load error in rule data. Labels follow the rules:
// the list may change in any release.
package label

import (
	"fmt"
	"strings"
)

// A Label is one circumstance of a fact. The zero value is no label.
type Label struct{ index uint8 }

var (
	names  = []string{""}
	byName = map[string]Label{}
)

func register(name string) Label {
	if _, taken := byName[name]; taken || len(names) == capacity {
		panic("cannot register the label " + name)
	}
	l := Label{uint8(len(names))}
	names, byName[name] = append(names, name), l
	return l
}

// Parse returns the label that rule data calls name.
func Parse(name string) (Label, error) {
	l, ok := byName[name]
	if !ok {
		return Label{}, fmt.Errorf("no label is called %q; register it in behavior/label", name)
	}
	return l, nil
}

// MustParse is [Parse] for names that are compiled in. It panics at an unknown one.
func MustParse(name string) Label {
	l, err := Parse(name)
	if err != nil {
		panic(err)
	}
	return l
}

// String returns the label's name in rule data.
func (l Label) String() string { return names[l.index] }

const capacity = 192

// A Set holds labels. It is a comparable value, and the zero value is empty.
type Set struct{ bits [capacity / 64]uint64 }

// Of returns the set of the given labels.
func Of(labels ...Label) (s Set) {
	for _, l := range labels {
		if l.index != 0 {
			s.bits[l.index/64] |= 1 << (l.index % 64)
		}
	}
	return s
}

// Has reports whether l is in the set.
func (s Set) Has(l Label) bool { return s.bits[l.index/64]&(1<<(l.index%64)) != 0 }

// Union returns the labels that are in either set.
func (s Set) Union(o Set) Set {
	for i := range s.bits {
		s.bits[i] |= o.bits[i]
	}
	return s
}

// Intersect returns the labels that are in both sets.
func (s Set) Intersect(o Set) Set {
	for i := range s.bits {
		s.bits[i] &= o.bits[i]
	}
	return s
}

// Without returns the set less l.
func (s Set) Without(l Label) Set {
	s.bits[l.index/64] &^= 1 << (l.index % 64)
	return s
}

// IsEmpty reports whether the set has no label.
func (s Set) IsEmpty() bool { return s == Set{} }

// String returns the names of the labels, separated by spaces.
func (s Set) String() string {
	var held []string
	for i, name := range names {
		if s.Has(Label{uint8(i)}) {
			held = append(held, name)
		}
	}
	return strings.Join(held, " ")
}
