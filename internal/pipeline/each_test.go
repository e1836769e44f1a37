package pipeline

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
)

func numbered(n int) []source.Subject {
	subjects := make([]source.Subject, n)
	for i := range subjects {
		subjects[i].Name = strconv.Itoa(i)
	}
	return subjects
}

func TestEachKeepsTheOrder(t *testing.T) {
	second := make(chan struct{})
	var busy atomic.Int32
	judge := func(_ context.Context, s source.Subject) (*report.Report, error) {
		if busy.Add(1) > 2 {
			t.Error("more than two at a time")
		}
		defer busy.Add(-1)
		switch s.Name {
		case "0":
			<-second // so the first ends after the second
		case "1":
			close(second)
		}
		return &report.Report{Skill: s.Name}, nil
	}
	n := 0
	for a := range Each(t.Context(), numbered(200), 2, judge) {
		if a.Report.Skill != strconv.Itoa(n) {
			t.Fatalf("answer %d is for %s", n, a.Report.Skill)
		}
		n++
	}
	if n != 200 {
		t.Errorf("%d answers", n)
	}
}

func TestEachWaitsForItsJudges(t *testing.T) {
	var busy atomic.Int32
	judge := func(ctx context.Context, s source.Subject) (*report.Report, error) {
		busy.Add(1)
		defer busy.Add(-1)
		if s.Name != "0" {
			<-ctx.Done()
		}
		return nil, ctx.Err()
	}
	for range Each(t.Context(), numbered(200), 4, judge) {
		break
	}
	if n := busy.Load(); n != 0 {
		t.Errorf("%d judges are still at work", n)
	}
}
