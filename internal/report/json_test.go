package report

import (
	"slices"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
)

func TestAFailuresMessageIsOneLine(t *testing.T) {
	for _, c := range []struct {
		hint, message string
		details       []string
	}{
		{"pick one:\n  a   x/a\n  bb  x/b", "cause; pick one", []string{"a x/a", "bb x/b"}},
		{"do this\nor that", "cause; do this; or that", nil},
	} {
		got := NewFailure(fault.New(fault.Usage, "cause", c.hint), "").Error
		if got.Message != c.message || !slices.Equal(got.Details, c.details) {
			t.Errorf("%q: got %+v", c.hint, got)
		}
	}
}
