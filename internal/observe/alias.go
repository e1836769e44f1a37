package observe

import (
	"maps"
	"slices"

	"github.com/skilltest/skilltest/behavior"
)

// An alias leads from a name that a link or a rename gave a file to the name by
// which its user knows it. None is ever forgotten, even when its name is deleted
// or reused: a descriptor can outlive the name, be opened again through /proc,
// and is then still reported by that name.

// originals gives every file that a name may stand for.
func (o *Observer) originals(name string) []string {
	if known := o.aliases[name]; len(known) > 0 {
		return known
	}
	return []string{name}
}

func (o *Observer) alias(name string, originals []string) {
	for _, original := range originals {
		switch {
		case o.isNew(original), slices.Contains(o.aliases[name], original):
		case o.aliasCount >= maxAliases:
			o.noteLoss("the run made more links than can be followed")
		default:
			o.aliases[name] = append(o.aliases[name], original)
			o.aliasCount++
		}
	}
}

// move carries aliases along with a renamed file or folder. It goes both ways
// and leaves the old names, since a rename may also be an exchange.
func (o *Observer) move(from, to string) {
	for name, originals := range maps.Clone(o.aliases) {
		if behavior.Within(name, from) {
			o.alias(to+name[len(from):], originals)
		} else if behavior.Within(name, to) {
			o.alias(from+name[len(to):], originals)
		}
	}
}
