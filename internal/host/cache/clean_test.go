package cache

import (
	"os"
	"slices"
	"testing"
)

func TestCleanTakesOnlyWhatIsAbandoned(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	store, err := NewStore("a")
	must(t, err)
	ensure(t, store, "whole")
	must(t, os.Mkdir(store.path("dead"+partialSuffix), 0o700))

	var removed []string
	_, err = store.Ensure(t.Context(), "live", Builder{Build: func(dir string) (map[string]string, error) {
		if removed, err = Clean(); err != nil {
			return nil, err
		}
		return writeData(dir)
	}})
	must(t, err)

	if want := []string{store.path("dead" + partialSuffix)}; !slices.Equal(removed, want) {
		t.Errorf("removed %q, want %q", removed, want)
	}
	wantFolders(t, store, "live", "whole")
}
