package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/probes"
)

const (
	eventsSchema = "skilltest.events/v1"
	maxLogBytes  = 16 << 20
)

// An EventLog writes a run's raw events, one JSON value a line, after a line
// that names the format. Past its bound it only counts, and says so in a last
// line. That loses no evidence: facts are made from the events, not the log.
type EventLog struct {
	file    *os.File
	w       *bufio.Writer // keeps the first error, for Close
	room    int
	omitted int
}

type logLine struct {
	Schema  string `json:"schema,omitempty"`
	Omitted int    `json:"omitted,omitempty"`
	Sandbox string `json:"sandbox,omitempty"`
	Step    *int   `json:"step,omitempty"`
	*probes.Event
}

// EventLog creates the run's event log.
func (r *Run) EventLog() (*EventLog, error) {
	f, err := os.OpenFile(filepath.Join(r.dir, "events.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	l := &EventLog{file: f, w: bufio.NewWriterSize(f, 64<<10), room: maxLogBytes}
	l.write(logLine{Schema: eventsSchema})
	return l, nil
}

// Add logs one event of a step.
func (l *EventLog) Add(sandbox string, step int, e probes.Event) {
	if l.room <= 0 {
		l.omitted++
		return
	}
	l.write(logLine{Sandbox: sandbox, Step: &step, Event: &e})
}

// Close finishes the log and reports the first error in writing it.
func (l *EventLog) Close() error {
	if l.omitted > 0 {
		l.write(logLine{Omitted: l.omitted})
	}
	return errors.Join(l.w.Flush(), l.file.Close())
}

func (l *EventLog) write(line logLine) {
	doc, _ := json.Marshal(line) // strings and numbers always encode
	n, _ := l.w.Write(append(printable.JSON(doc), '\n'))
	l.room -= n
}
