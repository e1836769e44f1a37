package inventory

import (
	"os"
	"regexp"
	"slices"

	"github.com/skilltest/skilltest/internal/agent/skilldirs"
)

// PlainNames lists the agents' skill folders, and reads no skill. A stranger
// chose each name and a shell may insert it unquoted, so only plain ones are given.
func PlainNames() (names []string) {
	plain := regexp.MustCompile(`^\w[\w.-]*$`)
	home, err := os.UserHomeDir()
	for _, a := range skilldirs.All() {
		dirs := []string{a.InProject(".")}
		if err == nil {
			dirs = append(dirs, a.Global(home))
		}
		for _, dir := range dirs {
			entries, _ := os.ReadDir(dir) // most agents are not installed
			for _, e := range entries {
				if !e.Type().IsRegular() && plain.MatchString(e.Name()) {
					names = append(names, e.Name())
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
