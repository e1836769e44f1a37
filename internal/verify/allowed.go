package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Allowed is what a plan says that its skill is meant to do. The zero value
// allows nothing.
type Allowed struct {
	Paths    []string // globs over fact targets; * does not match a slash, and ** does
	Hosts    []string // a name, *.name for any below it, or *
	Programs []string // a name or a path, with globs
	Effects  []string // of EffectNames
}

// Path reports whether a pattern covers the path. "out/**" is "./out/**", and
// so is "out/". No pattern for the project reaches out of it.
func (a Allowed) Path(target string) bool {
	root, rest := splitRoot(target)
	return slices.ContainsFunc(a.Paths, func(pattern string) bool {
		if pattern == target {
			return true // whatever brackets it has
		}
		if strings.HasSuffix(pattern, "/") {
			pattern += "**"
		}
		patternRoot, glob := splitRoot(pattern)
		matches, _ := doublestar.Match(glob, rest)
		return pattern != "" && patternRoot == root && matches
	})
}

// splitRoot cuts a path into the folder that it starts from and the rest.
func splitRoot(target string) (root, rest string) {
	target = path.Clean(target)
	root, rest, _ = strings.Cut(target, "/")
	if slices.Contains([]string{"", "~", "$SKILL_DIR", "..", "."}, root) {
		return root, rest
	}
	return ".", target
}

// Host reports whether a pattern covers the host, in any case.
func (a Allowed) Host(target string) bool {
	plain := func(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }
	return slices.ContainsFunc(a.Hosts, func(pattern string) bool {
		if parent, ok := strings.CutPrefix(plain(pattern), "*."); ok {
			return strings.HasSuffix(plain(target), "."+parent)
		}
		return pattern == "*" || plain(pattern) == plain(target)
	})
}

// Program reports whether a pattern covers the program. A bare name does not
// cover a path that ends in it: ./git is not git.
func (a Allowed) Program(target string) bool {
	if strings.Contains(target, "/") {
		paths := slices.DeleteFunc(slices.Clone(a.Programs), func(p string) bool { return !strings.Contains(p, "/") })
		return slices.Contains(a.Programs, "*") || Allowed{Paths: paths}.Path(target)
	}
	return slices.ContainsFunc(a.Programs, func(pattern string) bool {
		matches, _ := path.Match(pattern, target)
		return matches || pattern == target
	})
}
