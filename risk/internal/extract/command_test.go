package extract

import (
	"fmt"
	"slices"
	"testing"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/skill"
)

func TestSystemCommandsArePredicted(t *testing.T) {
	for command, want := range map[string]behavior.Capability{
		"apt-get -o Acquire::Retries=3 update": behavior.PackageSystem,
		"groupdel staff":                       "system.users",
		"chsh -s /bin/zsh":                     "system.users",
	} {
		found := From(skill.FromFile(skill.File{Path: "s.sh", Data: command}), false)
		if !slices.ContainsFunc(found.Acts, func(a *act.Act) bool { return a.Capability == want }) {
			t.Errorf("%q does not predict %s", command, want)
		}
	}
}

func TestEachLineJoinsContinuations(t *testing.T) {
	var got []string
	eachLine("a\n\nb \\\nc\nd\\", func(n int, line string) { got = append(got, fmt.Sprint(n, " ", line)) })
	if want := []string{"1 a", "3 b \\\nc", "5 d\\"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
