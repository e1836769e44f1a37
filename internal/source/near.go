package source

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/skilltest/skilltest/skill"
)

// nearest returns the few names that want may be a slip for, the best first.
func nearest(want string, names []string) []string {
	want = strings.ToLower(want)
	allowed := min(3, 1+len(want)/4)
	distance := map[string]int{}
	var near []string
	for _, name := range names {
		if _, seen := distance[name]; seen {
			continue
		}
		lower := strings.ToLower(name)
		distance[name] = levenshtein.ComputeDistance(want, lower)
		if distance[name] <= allowed || len(want) >= 3 && strings.Contains(lower, want) {
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return near[:min(len(near), 3)]
}

// nearPaths returns existing paths that differ from a missing one by slips.
func nearPaths(missing string) []string {
	missing = filepath.Clean(missing)
	if _, err := os.Stat(missing); err == nil {
		return []string{missing}
	}
	parent := filepath.Dir(missing)
	if parent == missing {
		return nil
	}
	var near []string
	for _, dir := range nearPaths(parent) {
		entries, _ := os.ReadDir(dir) // no suggestion is no error
		var names []string
		for _, e := range entries {
			if !e.Type().IsRegular() || skill.IsMain(e.Name()) {
				names = append(names, e.Name())
			}
		}
		for _, name := range nearest(filepath.Base(missing), names) {
			near = append(near, filepath.Join(dir, name))
		}
	}
	return near[:min(len(near), 3)]
}

func didYouMean(names []string) string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = printable(name)
	}
	return "did you mean " + strings.Join(shown, " or ") + "?"
}

// printable quotes a name that could break a line or drive a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return strconv.Quote(name)
	}
	return name
}
