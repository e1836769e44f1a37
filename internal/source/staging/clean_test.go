package staging

import (
	"os"
	"slices"
	"testing"
)

func TestCleanRemovesOnlyAreasThatWereAbandoned(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	var areas [2]*Area
	for i := range areas {
		var err error
		if areas[i], err = inTemp(); err != nil {
			t.Fatal(err)
		}
	}
	live, dead := areas[0], areas[1]
	dead.lock.Release()

	if removed, err := Clean(); err != nil || !slices.Equal(removed, []string{dead.top}) {
		t.Errorf("removed %q, %v", removed, err)
	}
	live.Remove()
	if entries, _ := os.ReadDir(temp); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
}
