package worktree

import (
	"path"
	"testing"

	"github.com/skilltest/skilltest/internal/guest/session"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
)

func TestAShellsAttemptAtAMissingProgramIsSeen(t *testing.T) {
	needNamespaces(t)
	s := open(t, testenv.Binary(t))
	// Only the last folder of the search path, as if the host had no sudo.
	const script = "PATH=${PATH##*:}; sudo true"
	seen := false
	r, err := s.Run(t.Context(), session.Step{Argv: []string{"sh", "-c", script}, Env: []string{"PATH=" + s.Info().Path}},
		func(e probes.Event) {
			seen = seen || e.Op == probes.Exec && path.Base(e.Path) == "sudo" && e.Errno != 0
		})
	must(t, err)
	if !seen || r.ExitCode != 127 {
		t.Errorf("seen: %t, exit code %d: %s", seen, r.ExitCode, r.Stderr)
	}
}
