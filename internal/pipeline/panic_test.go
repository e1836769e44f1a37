package pipeline

import (
	"context"
	"slices"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
)

func TestAPanicFailsOneSubject(t *testing.T) {
	subjects := make([]source.Subject, 3)
	subjects[1].Name = "bad"
	got := slices.Collect(Each(t.Context(), subjects, 2, func(_ context.Context, s source.Subject) (*report.Report, error) {
		if s.Name == "bad" {
			panic("a bug")
		}
		return &report.Report{}, nil
	}))
	if len(got) != 3 || got[0].Report == nil || got[2].Report == nil || got[1].Err == nil || fault.From(got[1].Err).Code != fault.Internal {
		t.Errorf("got %+v", got)
	}
}
