package main

import (
	"strings"
	"testing"
)

func TestManual(t *testing.T) {
	page := manual(new(program).app(), build{version: "v1.2.3", date: "2026-03-04T05:06:07Z"})
	for _, want := range []string{
		`.TH SKILLTEST 1 2026-03-04 "skilltest v1.2.3"`,
		`\fBskilltest image build\fR`,
		`\fB\-\-agent\fR, \fB\-a\fR \fINAME\fR`,
		"check the attestation in \\fIFILE\\fR\n.br\n(attest verify)\n",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if n := strings.Count(page, `\fB\-\-allow\-weaker\fR`); n != 1 {
		t.Errorf("a flag of several commands is told %d times", n)
	}
	if got, want := roff(".a\\b\n.c 'd'"), "\\&.a\\eb\n\\&.c \\(aqd\\(aq"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
