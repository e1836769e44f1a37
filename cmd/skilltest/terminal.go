package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/printable"
)

// A terminal is skilltest's voice on standard error: a lower-case error or
// warning, then indented hints. All that it says is made printable first.
type terminal struct {
	level  logLevel
	asking sync.Mutex // held from a question's preamble to its answer

	mu         sync.Mutex
	live       bool      // progress can be rewritten in place
	pending    bool      // a line of progress is showing
	lastLogged time.Time // when progress last went to a log
}

// A logLevel says how much is said besides errors.
type logLevel int

const (
	logDebug logLevel = iota - 1 // every line of progress, timed
	logInfo                      // progress
	logWarn                      // warnings
	logError
)

const logLevelVariable = "SKILL_SAFETY_LOG_LEVEL"

var logLevels = map[string]logLevel{"debug": logDebug, "": logInfo, "info": logInfo, "warn": logWarn, "warning": logWarn, "error": logError}

func (t *terminal) readLogLevel() error {
	name := strings.ToLower(strings.TrimSpace(os.Getenv(logLevelVariable)))
	level, ok := logLevels[name]
	if !ok {
		return oneOf(logLevelVariable, name, "debug", "info", "warn", "error")
	}
	t.level = level
	return nil
}

// logEvery is how often progress is written when it cannot be rewritten.
const logEvery = 5 * time.Second

func newTerminal() *terminal {
	return &terminal{live: isTerminal(os.Stderr), lastLogged: time.Now()}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func wantsColor(f *os.File) bool { return isTerminal(f) && os.Getenv("NO_COLOR") == "" }

// Progress shows what is being done now.
func (t *terminal) Progress(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch text = printable.Line(text); {
	case t.level > logInfo:
	case t.level == logDebug:
		fmt.Fprintln(os.Stderr, "skilltest:", time.Now().Format("15:04:05.000"), text)
	case t.live:
		fmt.Fprintf(os.Stderr, "\r\x1b[K%.78s", text)
		t.pending = true
	case time.Since(t.lastLogged) >= logEvery:
		fmt.Fprintln(os.Stderr, "skilltest:", text)
		t.lastLogged = time.Now()
	}
}

// Warn prints a warning.
func (t *terminal) Warn(text string) {
	if t.level <= logWarn {
		t.print("warning: "+text, nil)
	}
}

func (t *terminal) error(err error) {
	e := fault.From(err)
	t.print("error: "+e.Cause.Error(), printable.Lines(e.Hint))
}

func (t *terminal) print(text string, details []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.erase()
	fmt.Fprintln(os.Stderr, "skilltest:", printable.Line(text))
	for _, line := range details {
		fmt.Fprintln(os.Stderr, " ", printable.Line(line))
	}
}

// canAsk reports whether there is a person to answer a question.
func canAsk() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// confirm asks a question, if there is a person to ask. The default is no.
func (t *terminal) confirm(ctx context.Context, question string) bool {
	if !canAsk() {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.erase()
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case a := <-answer:
		return a == "y" || a == "yes"
	case <-ctx.Done():
		fmt.Fprintln(os.Stderr)
		return false
	}
}

// clearProgress removes the line of progress before a report is printed.
func (t *terminal) clearProgress() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.erase()
}

func (t *terminal) erase() {
	if t.pending {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		t.pending = false
	}
}
