// Package html renders reports as one page that needs nothing else: it has no
// script, makes no request, and forbids both to itself.
//
// A report may come from a file, so nothing in it is trusted: not its text, and
// not its numbers and indexes.
package html

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/internal/report"
)

//go:embed page/*.html
var templates embed.FS

//go:embed page/style.css
var style string

var parsed = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page.html").Funcs(functions()).ParseFS(templates, "page/*.html")
})

// A page is the whole document.
type page struct {
	Style    template.CSS
	Policy   string
	Subjects []*subject // the worst first
	Failures []*report.Failure
}

// Render writes the page on reports, and on the skills that could not be judged.
func Render(w io.Writer, reports []*report.Report, failures []*report.Failure) error {
	t, err := parsed()
	if err != nil {
		return fmt.Errorf("preparing the HTML page: %w", err)
	}
	css := visible(style)
	hash := sha256.Sum256([]byte(css))
	p := page{
		Style: template.CSS(css),
		Policy: "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; " +
			"style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'",
		Failures: present(failures),
	}
	reports = present(reports)
	slices.SortStableFunc(reports, worse)
	for i, r := range reports {
		p.Subjects = append(p.Subjects, &subject{Report: r, ID: fmt.Sprintf("r%d", i+1)})
	}

	var b strings.Builder
	if err := t.Execute(&b, p); err != nil {
		return fmt.Errorf("rendering the HTML page: %w", err)
	}
	_, err = io.WriteString(w, visible(b.String()))
	return err
}

// visible spells out every control and format character but tabs and the ends of
// lines. It is applied to the finished page, so that no field can be forgotten,
// and what it adds means nothing to HTML.
func visible(text string) string {
	var b strings.Builder
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for {
		i := strings.IndexAny(text, "\t\n")
		if i < 0 {
			return b.String() + printable.Line(text)
		}
		b.WriteString(printable.Line(text[:i]))
		b.WriteByte(text[i])
		text = text[i+1:]
	}
}

func present[T report.Report | report.Failure](all []*T) []*T {
	return slices.DeleteFunc(slices.Clone(all), func(v *T) bool { return v == nil })
}

// worse orders by verdict, of which an unknown one is the worst, then puts a
// refusal by policy or by verify first, then goes by score.
func worse(a, b *report.Report) int {
	levels := report.WorstFirst()
	weight := func(r *report.Report) (n int) {
		if r.Decision.RiskScore != nil {
			n = min(max(*r.Decision.RiskScore, 0), 100)
		}
		if r.Blocked != "" || r.Verification != nil && !r.Verification.Passed {
			n += 101
		}
		return n
	}
	return cmp.Or(slices.Index(levels, a.Decision.Level)-slices.Index(levels, b.Decision.Level), weight(b)-weight(a))
}

// Indexed reports whether the page opens with a list of its subjects.
func (p page) Indexed() bool { return len(p.Subjects) != 1 || len(p.Failures) > 0 }

// Tally counts the subjects by verdict.
func (p page) Tally() string {
	var parts []string
	for rest := p.Subjects; len(rest) > 0; {
		level, n := rest[0].Decision.Level, 1
		for n < len(rest) && rest[n].Decision.Level == level {
			n++
		}
		parts, rest = append(parts, fmt.Sprintf("%d %s", n, level)), rest[n:]
	}
	if len(p.Failures) > 0 {
		parts = append(parts, fmt.Sprintf("%d not judged", len(p.Failures)))
	}
	tally := strings.Join(parts, ", ")
	if failed := slices.DeleteFunc(slices.Clone(p.Subjects), func(s *subject) bool { return !s.Failed() }); len(failed) > 0 {
		tally += fmt.Sprintf("; %d failed verification", len(failed))
	}
	return tally
}
