package worktree

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
)

// The Debian package and the GitHub Action load this same file.
//
//go:embed apparmor.profile
var apparmorProfile string

// apparmorFix returns the command that installs the profile for the program at path.
func apparmorFix(path string) string {
	var words []string
	for line := range strings.Lines(apparmorProfile) {
		if !strings.HasPrefix(line, "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	profile := strings.Replace(strings.Join(words, " "), `"/usr/bin/skilltest"`, strconv.Quote(path), 1)
	return fmt.Sprintf("echo '%s' | sudo tee /etc/apparmor.d/skilltest && sudo apparmor_parser -r /etc/apparmor.d/skilltest",
		strings.ReplaceAll(profile, "'", `'\''`))
}
