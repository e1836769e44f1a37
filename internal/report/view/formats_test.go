package view_test

import (
	"encoding/json"
	"fmt"
	stdhtml "html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/report/html"
	"github.com/skilltest/skilltest/internal/report/junit"
	"github.com/skilltest/skilltest/internal/report/markdown"
	"github.com/skilltest/skilltest/internal/report/plaintext"
	"github.com/skilltest/skilltest/internal/report/reporttest"
	"github.com/skilltest/skilltest/internal/report/sarif"
	"github.com/skilltest/skilltest/internal/report/view"
)

// A format returns the text that a reader of a report sees, without markup.
type format struct {
	name   string
	detail view.Detail
	titles bool // it shows the title of a section that has no rating
	read   func(*testing.T, *report.Report) string
}

var formats = []format{
	{"text", view.Brief, false, func(_ *testing.T, r *report.Report) string {
		return plaintext.Report(r, plaintext.Style{Views: []string{"all"}})
	}},
	{"verbose text", view.Verbose, false, func(_ *testing.T, r *report.Report) string {
		return plaintext.Report(r, plaintext.Style{Verbose: true, Views: []string{"all"}})
	}},
	{"markdown", view.Verbose, true, func(t *testing.T, r *report.Report) string {
		t.Helper()
		return strings.ReplaceAll(render(t, &markdown.Document{}, r), "`", "")
	}},
	{"html", view.Complete, true, func(t *testing.T, r *report.Report) string {
		t.Helper()
		_, body, _ := strings.Cut(render(t, &html.Document{}, r), "<body>")
		return stdhtml.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, ""))
	}},
	{"junit", view.Verbose, true, func(t *testing.T, r *report.Report) string {
		t.Helper()
		return stdhtml.UnescapeString(render(t, &junit.Document{}, r))
	}},
	{"sarif", view.Verbose, true, func(t *testing.T, r *report.Report) string {
		t.Helper()
		var log struct {
			Runs []struct {
				Properties struct {
					Skills []struct {
						Skill, Level, Summary string
						Report                []string
					}
				}
			}
		}
		if err := json.Unmarshal([]byte(render(t, &sarif.Document{}, r)), &log); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(log)
	}},
}

func render(t *testing.T, d report.Document, r *report.Report) string {
	t.Helper()
	var b strings.Builder
	d.Add(r, false)
	if err := d.Render(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// letters reduces text to its letters and digits, which no layout changes.
func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

func valueTexts(values []view.Value) (texts []string) {
	for _, v := range values {
		texts = append(texts, v.Text)
	}
	return texts
}

func attachmentTexts(attachments []view.Attachment) (texts []string) {
	for _, a := range attachments {
		texts = append(texts, a.Text)
	}
	return texts
}

// contents returns each piece of text in a block.
func contents(t *testing.T, block view.Block) (texts []string) {
	t.Helper()
	switch b := block.(type) {
	case view.Row:
		texts = append(valueTexts(b.Values), b.Label)
	case view.List:
		for _, i := range b.Items {
			texts = slices.Concat(texts, []string{i.Tag, i.Title, i.Message, i.Place.String(), i.Rule}, i.Qualifiers, valueTexts(i.Notes), attachmentTexts(i.Attachments))
		}
	case view.Comparison:
		for _, g := range b.Groups {
			for _, e := range slices.Concat(g.Predicted.Entries, g.Observed.Entries) {
				texts = append(texts, e.Text, e.Detail, e.Place.String())
			}
		}
	case view.Steps:
		for _, s := range b.Steps {
			texts = slices.Concat(texts, []string{b.Earlier, s.Command, s.Status.Text, s.Reason, s.About}, valueTexts(s.Notes), attachmentTexts(s.Outputs))
			for _, turn := range s.Transcript {
				texts = append(texts, turn.Speaker, turn.Tool, turn.Text)
			}
			if s.Timeline != nil {
				for _, e := range s.Timeline.Events {
					texts = append(texts, e.Text)
				}
			}
		}
	case view.Meters:
		for _, m := range b.Meters {
			texts = append(append(texts, m.Name, m.Score.Text), valueTexts(m.Notes)...)
		}
	default:
		t.Fatalf("no format is checked for a %T", block)
	}
	return texts
}

func TestEveryFormatShowsAllOfTheView(t *testing.T) {
	for command, r := range reporttest.Samples("") {
		for _, f := range formats {
			doc, shown := view.New(r, view.All(f.detail)), letters(f.read(t, r))
			check := func(where string, texts ...string) {
				for _, text := range texts {
					if !strings.Contains(shown, letters(text)) {
						t.Errorf("%s of %s lacks %q, from %s", f.name, command, text, where)
					}
				}
			}
			h := doc.Headline
			check("the headline", h.Name, h.Verdict.Text, h.Basis, h.Status.Text, h.StatusNote)
			if f.titles || h.Status.Text == "" {
				check("the headline", h.Summary)
			}
			for _, s := range doc.Sections {
				if f.titles && s.ID != view.SummaryID || s.Rating.Text != "" {
					check(s.ID, s.Title, s.Rating.Text, s.Note)
				}
				for _, block := range s.Blocks {
					check(s.ID, contents(t, block)...)
				}
			}
		}
	}
}

func TestTheSamplesReachEverySection(t *testing.T) {
	var got []string
	for _, r := range reporttest.Samples("") {
		for _, s := range view.New(r, view.All(view.Complete)).Sections {
			got = append(got, s.ID)
		}
	}
	want := "behaviour cases changes coverage details difference files findings install installed leaks network problems radar scorecard steps summary suppressed vetting"
	if slices.Sort(got); strings.Join(slices.Compact(got), " ") != want {
		t.Errorf("got %q", got)
	}
}

func TestWhatLowersAScoreIsNeverLeftOut(t *testing.T) {
	for command, r := range reporttest.Samples("") {
		for _, f := range formats {
			for _, want := range []string{"8 credits for a trusted owner", "suppressed: message of browser-profile", "it is our own profile"} {
				if !strings.Contains(letters(f.read(t, r)), letters(want)) {
					t.Errorf("%s of %s lacks %q", f.name, command, want)
				}
			}
		}
	}
}
