package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestCleanEndsAKilledInstall(t *testing.T) {
	w := newWorld(t)
	before := publish(t, w.path("src"), "one")
	_, err := w.add(t.Context(), w.path("src"), nil)
	must(t, err)
	publish(t, w.path("src"), "two")
	cmd := exec.Command(os.Args[0], "-test.run=^TestKilledAtEveryPoint$")
	cmd.Env = append(os.Environ(), "VICTIM=exchange 3 "+string(w))
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() >= 0 {
		t.Fatalf("it was not killed: %s", out)
	}
	in, err := newInstaller(Options{})
	must(t, err)
	draft := filepath.Join(in.state, "installed", ".record.json.abcdefgh.partial")
	must(t, os.WriteFile(draft, []byte("{"), 0o600))

	if removed, err := Clean(t.Context()); err != nil || len(removed) < 2 || !slices.Contains(removed, draft) {
		t.Errorf("removed %q, %v", removed, err)
	}
	w.wantWhole(t, before)
	w.wantTidy(t)
}
