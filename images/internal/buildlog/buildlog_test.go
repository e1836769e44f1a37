package buildlog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestProgressIsBrief(t *testing.T) {
	var got []string
	log := New(func(line string) { got = append(got, line) })
	fmt.Fprint(log, "Get:1 http://mirror.test bookworm InRelease\n1 upgraded, 149 newly ")
	fmt.Fprint(log, "installed, 0 to remove\r\n", strings.Repeat("Unpacking a (1) ...\n", 150), "Setting up a (1) ...\n")
	want := []string{"unpacking package 1 of 150", "unpacking package 100 of 150", "setting up package 1 of 150"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestExplainGivesTheEndWithoutPasswords(t *testing.T) {
	log := New(func(string) {})
	fmt.Fprint(log, "first\n", strings.Repeat("more\n", tailLines), "E: cannot fetch http://user:secret@mirror.test/a")
	err := log.Explain(errors.New("failed"))
	if text := err.Error(); strings.Contains(text, "first") || !strings.HasSuffix(text, "fetch http://mirror.test/a") {
		t.Errorf("got %s", text)
	}
	if got := Headline(err); got != "failed" {
		t.Errorf("Headline = %q", got)
	}
}
