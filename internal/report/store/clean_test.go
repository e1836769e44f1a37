package store

import (
	"os"
	"slices"
	"testing"
)

func TestCleanRemovesOnlyRunsThatDied(t *testing.T) {
	s, live := newRun(t, "live")
	saved, err := s.NewRun("saved")
	must(t, err)
	must(t, saved.SaveReport([]byte("{}")))
	dead, err := s.NewRun("dead")
	must(t, err)
	must(t, dead.live.Close()) // as the system does for a process that is killed

	removed, err := Clean()
	if err != nil || !slices.Equal(removed, []string{dead.dir}) {
		t.Errorf("removed %q, %v", removed, err)
	}
	must(t, live.SaveReport([]byte("{}")))
	if entries, _ := os.ReadDir(s.dir); len(entries) != 2 {
		t.Errorf("left %v", entries)
	}
}
