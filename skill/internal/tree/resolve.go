package tree

import (
	"path"
	"slices"
	"strings"
)

// An End is where a path leads.
type End int

// The ends.
const (
	Inside  End = iota // to something in the listing
	Missing            // to nothing, or round in a loop
	Outside            // out of the tree, or into its .git
)

// maxHops is how many links Linux follows in one path.
const maxHops = 40

// Resolve follows a path through the listed links as a kernel would, without
// touching the disk. The resolved path is empty unless the end is [Inside].
func (l *Listing) Resolve(name string) (resolved string, end End) {
	resolved, _, end = l.walk(name)
	return resolved, end
}

// Route returns the links that a path passes, and then the entry that it leads
// to or the unlisted folder that it enters.
func (l *Listing) Route(name string) []Entry {
	resolved, route, _ := l.walk(name)
	if e, ok := l.entries[resolved]; ok {
		route = append(route, e)
	}
	return route
}

func (l *Listing) walk(name string) (resolved string, route []Entry, end End) {
	at := "."
	for rest := strings.Split(name, "/"); len(rest) > 0; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		e, listed := l.entries[next]
		switch {
		case next == "..":
			return "", route, Outside
		case e.Git:
			return "", append(route, e), Outside
		case e.Err != nil:
			return "", append(route, e), Missing
		case !listed && next != ".":
			// The missing folder may be made later, and then be climbed out of.
			if whole := path.Join(next, path.Join(rest...)); whole == ".." || strings.HasPrefix(whole, "../") {
				return "", route, Outside
			}
			return "", route, Missing
		case e.Link == "":
			at = next
		case absolute(e.Link):
			return "", append(route, e), Outside
		case len(route) == maxHops:
			return "", route, Missing
		default:
			route = append(route, e)
			rest = slices.Concat(strings.Split(strings.ReplaceAll(e.Link, `\`, "/"), "/"), rest)
		}
	}
	return at, route, Inside
}

// absolute reports whether a link's target is absolute on any system.
func absolute(target string) bool {
	return target[0] == '/' || target[0] == '\\' || len(target) > 1 && target[1] == ':'
}
