package worktree

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAppArmorFixNamesThisProgram(t *testing.T) {
	echo, _, _ := strings.Cut(apparmorFix("/home/o'neil/my bin/skilltest"), " | ")
	out, err := exec.Command("sh", "-c", echo).Output()
	const want = `abi <abi/4.0>, profile skilltest "/home/o'neil/my bin/skilltest" flags=(unconfined) { userns, }` + "\n"
	if err != nil || string(out) != want {
		t.Errorf("%s prints %q (%v)", echo, out, err)
	}
}
