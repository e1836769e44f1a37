package pipeline

import (
	"context"
	"iter"
	"sync"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
)

// A Judge answers for one subject.
type Judge func(context.Context, source.Subject) (*report.Report, error)

// recovering calls the judge, and returns a panic as that subject's error.
func (judge Judge) recovering(ctx context.Context, s source.Subject) (_ *report.Report, err error) {
	defer fault.Recover(&err)
	return judge(ctx, s)
}

// A Judged is a subject's report, or why there is none.
type Judged struct {
	source.Subject
	Report *report.Report
	Err    error
	left   int // how many subjects follow the one that it answers
}

// answers judges a subject, or if it is a listing all that it stands for. What
// is fetched for that is removed before it returns.
func (judge Judge) answers(ctx context.Context, s source.Subject) []Judged {
	a := Judged{Subject: s, Err: ctx.Err()}
	if a.Err == nil && !s.IsListing() {
		a.Report, a.Err = judge.recovering(ctx, s)
	} else if a.Err == nil {
		var all []Judged
		if all, a.Err = judge.listed(ctx, s); a.Err == nil {
			return all
		}
	}
	return []Judged{a}
}

func (judge Judge) listed(ctx context.Context, s source.Subject) (all []Judged, err error) {
	defer fault.Recover(&err)
	part, err := s.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	for _, inner := range part.Picked {
		all = append(all, judge.answers(ctx, inner)...)
	}
	return all, nil
}

// readAhead is how many answers each job may get ahead of a slow subject. It keeps
// memory flat however many subjects there are.
const readAhead = 16

// Each judges subjects, jobs at a time, and yields the answers in the subjects'
// order. When the loop ends, no judge is still at work.
func Each(ctx context.Context, subjects []source.Subject, jobs int, judge Judge) iter.Seq[Judged] {
	return func(yield func(Judged) bool) {
		var working sync.WaitGroup
		defer working.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()

		pending := make(chan chan []Judged, readAhead*jobs)
		working.Go(func() {
			defer close(pending)
			slots := make(chan struct{}, jobs)
			for _, subject := range subjects {
				answer := make(chan []Judged, 1)
				select {
				case pending <- answer:
				case <-ctx.Done():
					return
				}
				slots <- struct{}{}
				working.Go(func() {
					defer func() { <-slots }()
					answer <- judge.answers(ctx, subject)
				})
			}
		})
		left := len(subjects)
		for answer := range pending {
			left--
			for _, a := range <-answer {
				if a.left = left; !yield(a) {
					return
				}
			}
		}
	}
}
