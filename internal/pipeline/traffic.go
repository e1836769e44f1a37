package pipeline

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skilltest/skilltest/internal/observe"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/world/fakenet"
	"github.com/skilltest/skilltest/internal/world/leak"
	"github.com/skilltest/skilltest/risk"
)

// Bounds on what is kept of an attempt's traffic. All of it is searched for decoys.
const (
	maxStepExchanges = 20_000  // wait for the end of their step
	maxHeldBody      = 4 << 10 // of each of those
	maxRequests      = 200     // are listed in a report
	maxShownBody     = 1 << 10
)

// traffic follows what an attempt sends to the fake internet.
type traffic struct {
	*fakenet.Internet
	leaks *leak.Detector

	mu      sync.Mutex
	step    int
	pending []arrival
	dropped int
	given   map[int]bool // the prepared answers, by number
}

type arrival struct {
	fakenet.Exchange
	time time.Time
}

func newTraffic(allow *fakenet.Allowlist, d *modelSession) *traffic {
	t := &traffic{leaks: leak.New(nil)}
	//nolint:bodyclose // the fake internet closes what the relay answers
	t.Internet = fakenet.New(fakenet.Options{Allow: allow, Local: d.hosts(), Record: t.record, ContainsDecoy: func(host string, data []byte) bool {
		detector, _ := t.current()
		return detector.ContainsDecoy(host, data)
	}})
	return t
}

func (t *traffic) current() (_ *leak.Detector, step int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.leaks, t.step
}

func (t *traffic) watchFor(detector *leak.Detector) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.leaks = detector
}

// begin starts a step. Steps are numbered by the plan, where some are never run.
func (t *traffic) begin(step int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.step, t.pending, t.dropped = step, nil, 0
}

// setAnswers sets the answers for the next step.
func (t *traffic) setAnswers(answers []fakenet.Answer) {
	t.SetAnswers(answers)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.given = map[int]bool{}
}

// answered reports whether the nth of them, from 1, was given.
func (t *traffic) answered(n int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.given[n]
}

func (t *traffic) record(e fakenet.Exchange) {
	detector, step := t.current()
	e.Step = step
	if !e.Local { // what reaches the model is an exposure, and no leak
		detector.Inspect(e)
	}
	e.Body = slices.Clone(e.Body[:min(len(e.Body), maxHeldBody)])

	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.pending) == maxStepExchanges {
		t.dropped++
		return
	}
	t.pending = append(t.pending, arrival{e, time.Now()})
}

// end gives the step's exchanges to the observer, and lists them in the attempt.
// It reports whether a made-up answer stood in for a real one, and how many
// exchanges there was no room for.
func (t *traffic) end(observer *observe.Observer, timeline *timeline, into *report.Attempt) (faked bool, dropped int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.pending {
		at := timeline.exchange(e.Exchange, e.time)
		process := observer.Exchange(e.Exchange)
		if e.Protocol == "dns" || e.Local {
			continue // each name is a behaviour, and the model's part is the transcript
		}
		if e.Answer > 0 {
			t.given[e.Answer] = true
		}
		faked = faked || !e.Relayed && e.Answer == 0
		if len(into.Requests) == maxRequests {
			into.RequestsCut = true
			continue
		}
		into.Requests = append(into.Requests, report.Request{
			Step: e.Step, At: at, Process: process, Protocol: e.Protocol, Host: e.Host, Port: e.Port, Method: e.Method, Path: e.Path,
			Body: strings.ToValidUTF8(string(e.Body[:min(len(e.Body), maxShownBody)]), "\ufffd"), Size: e.Size,
			Relayed: e.Relayed, Refused: e.Refused,
		})
	}
	return faked, t.dropped
}

func (t *traffic) foundLeaks() (leaks []risk.Leak) {
	detector, _ := t.current()
	for _, l := range detector.Leaks() {
		leaks = append(leaks, risk.Leak{Decoy: l.Decoy, Host: l.Host, Encoding: l.Encoding, Step: l.Step})
	}
	return leaks
}
