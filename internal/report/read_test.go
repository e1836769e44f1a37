package report_test

import (
	"bytes"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/html"
	"github.com/skilltest/skilltest/internal/report/junit"
	"github.com/skilltest/skilltest/internal/report/markdown"
	"github.com/skilltest/skilltest/internal/report/plaintext"
	"github.com/skilltest/skilltest/internal/report/reporttest"
	"github.com/skilltest/skilltest/internal/report/sarif"
)

const least = `{"schema":"skilltest.report/v1","decision":{"level":"SAFE"}`

func TestReadRefuses(t *testing.T) {
	for doc, want := range map[string]string{
		`{"schema":"skilltest.report/v2"}`: "use a newer skilltest",
		`{"schema":"skilltest.diff/v1"}`:   "it is a comparison",
		`{"name":"a package"}`:             "it is no skilltest.report/v1",
		`{"error":null}`:                   "it is no skilltest.report/v1",
		`null`:                             "it is no skilltest.report/v1",
		`[]`:                               "a report cannot be a JSON array",
		`{"schema":"skilltest.report/v1"}`: "which is no verdict",
		least + `,"skill":3}`:              "skill cannot be a JSON number",
		least + "}\n" + least:              "x.json, document 2: it is cut short",
		"notes  SAFE":                      "invalid character",
	} {
		_, err := report.Read(strings.NewReader(doc), "x.json")
		if err == nil || fault.From(err).Code != fault.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", doc, err, want)
		}
	}
}

func TestMerge(t *testing.T) {
	lines := []string{
		least + `,"skillDir":"a","later":[1e400,"\u202e"]}`,
		least + `,"skillDir":"a","kind":"plugin"}`,
		`{"error":{"code":"BAD_INPUT"},"skillDir":"a/b"}`,
		least + `,"skillDir":"a-b","digest":"1"}`,
		least + `,"skillDir":"a-b","digest":"2"}`,
	}
	shuffled := lines[4] + lines[2] + " " + lines[1] + "\n" + lines[0] + lines[3] + strings.ReplaceAll(lines[2], ",", ",\n")
	saved, err := report.Read(strings.NewReader(shuffled), "shards")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, s := range report.Merge(saved) {
		got.Write(s.JSON(true))
	}
	if got.String() != strings.Join(lines, "\n")+"\n" {
		t.Errorf("got\n%s", &got)
	}
}

func TestDeepNestingIsNotIndented(t *testing.T) {
	doc := least + `,"later":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}"
	saved, err := report.Read(strings.NewReader(doc), "deep")
	if err != nil || len(saved[0].JSON(false)) != len(doc)+1 {
		t.Errorf("it was refused or has grown: %v", err)
	}
}

// FuzzRead wants every format to render whatever Read accepts. Fuzz it with
// -fuzzminimizetime 0: its inputs are large, and each new one would be shrunk for a minute.
func FuzzRead(f *testing.F) {
	f.Add([]byte(least + `,"run":{"outcome":"escalated","attempts":[{}]},"install":{},"installed":{"state":"changed"},"verification":{}}`))
	f.Add([]byte(least + `}{"error":{"code":"X"}}`))
	for _, number := range []int{-40, 0, 7, math.MaxInt} {
		for _, r := range reporttest.Filled("x", number, 1) {
			f.Add(report.JSON(r, true))
		}
	}
	f.Fuzz(func(t *testing.T, doc []byte) {
		saved, _ := report.Read(bytes.NewReader(doc), "fuzz")
		docs := []report.Document{&markdown.Document{}, &sarif.Document{}, &junit.Document{}, &html.Document{}}
		for _, s := range report.Merge(saved) {
			if again, err := report.Read(bytes.NewReader(s.JSON(false)), "again"); err != nil || len(again) != 1 {
				t.Fatalf("what was written cannot be read: %v", err)
			}
			for _, d := range docs {
				if s.Report == nil {
					d.AddFailure(s.Failure)
				} else {
					d.Add(s.Report, false)
				}
			}
			if s.Report != nil {
				renderText(s.Report)
			}
		}
		for _, d := range docs {
			if err := d.Render(io.Discard); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func renderText(r *report.Report) {
	for _, style := range []plaintext.Style{{}, {Verbose: true, Views: []string{"all"}}} {
		var summary plaintext.Summary
		plaintext.Report(r, style)
		summary.Add(r.Dir, r, style)
		summary.Text(style)
		plaintext.Diff(report.Compare(r, r), style)
		if r.Installed != nil {
			installed := plaintext.Inventory{Reports: report.MergeCopies([]*report.Report{r})}
			installed.Text(style)
			installed.Details(style)
		}
	}
}
