// Package markdown renders reports as GitHub Flavored Markdown that fits in a
// comment on a pull request: the answer, then the evidence, folded.
package markdown

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/risk"
)

const (
	// room leaves a caller some of the 65,536 characters that GitHub allows a comment.
	room = 60_000
	// share is the room of one skill among several.
	share = 8_000
	// atAGlance is how many skills are listed in the open, whether they passed or not.
	atAGlance = 10
)

// A Document is a [report.Document]. The zero value is empty.
type Document struct {
	alone    markup // the first skill, as it is shown if no other follows
	skills   []entry
	failures []markup
}

// An entry is what is kept of one skill among several.
type entry struct {
	level   risk.Level
	passed  bool
	row     markup
	section markup // "" if there is nothing to look at
}

// Add implements [report.Document].
func (d *Document) Add(r *report.Report, passed bool) {
	if len(d.skills) == 0 {
		p := &page{room: room, rows: 40}
		p.write("## " + headline(r, passed))
		p.answer(r)
		p.evidence(r)
		d.alone = p.finish()
	}
	grade := markup("")
	if v := r.Verification; v != nil {
		grade = prose("grade " + v.Grade.Letter)
	}
	e := entry{level: r.Decision.Level, passed: passed}
	e.row = row(result(passed), code(r.Heading()), prose(string(e.level)), join([]markup{prose(r.Gist()), grade}, ", "), code(folder(r.Dir)))
	if !passed || notable(r) {
		p := &page{room: share, rows: 10}
		p.write("### " + headline(r, passed))
		p.fold("Details", func(p *page) { p.answer(r) })
		e.section = p.finish()
	}
	d.skills = append(d.skills, e)
}

func notable(r *report.Report) bool {
	return r.Decision.Level != risk.Safe || len(r.Decision.Suppressed) > 0 || r.Difference() != nil ||
		r.Verification != nil && len(r.Verification.Problems) > 0
}

// folder keeps the end of a path, which tells skills of one name apart.
func folder(dir string) string {
	if parts := strings.Split(dir, "/"); len(parts) > 3 {
		return "…/" + strings.Join(parts[len(parts)-3:], "/")
	}
	return dir
}

// AddFailure implements [report.Document].
func (d *Document) AddFailure(f *report.Failure) {
	d.failures = append(d.failures, join([]markup{code(folder(f.Dir)), code(string(f.Error.Code)), prose(f.Line())}, ": "))
}

// Render implements [report.Document].
func (d *Document) Render(w io.Writer) error {
	text := d.alone
	if len(d.skills) != 1 || len(d.failures) > 0 {
		text = d.overview()
	}
	_, err := io.WriteString(w, strings.TrimRight(string(text), "\n")+"\n")
	return err
}

func (d *Document) overview() markup {
	worstFirst := report.WorstFirst()
	skills := slices.SortedStableFunc(slices.Values(d.skills), func(a, b entry) int {
		return cmp.Compare(slices.Index(worstFirst, a.level), slices.Index(worstFirst, b.level))
	})
	var failed, passed []markup
	levels := map[risk.Level]int{}
	for _, e := range skills {
		if levels[e.level]++; e.passed {
			passed = append(passed, e.row)
		} else {
			failed = append(failed, e.row)
		}
	}

	p := &page{room: room, rows: 200}
	total, bad := len(skills)+len(d.failures), len(failed)+len(d.failures)
	switch {
	case total == 0:
		return "## skilltest: no skills to report on"
	case len(skills) == 0:
		p.write("## skilltest: nothing was judged\n\n")
		p.list("Not judged", slices.Clone(d.failures))
		return p.finish()
	case bad == 0:
		p.write("## skilltest: " + count(total, "skill") + " passed\n\n")
	default:
		p.write("## skilltest: " + number(bad) + " of " + count(total, "skill") + " did not pass\n\n")
	}
	var counts []markup
	for _, level := range worstFirst {
		if levels[level] > 0 {
			counts = append(counts, number(levels[level])+" "+markup(level))
		}
	}
	if len(d.failures) > 0 {
		counts = append(counts, number(len(d.failures))+" not judged")
	}
	p.write(join(counts, ", ") + ". SAFE means that too little was found for a warning, not that nothing is there.\n\n")

	header := []markup{"Result", "Skill", "Verdict", "Meaning", "Folder"}
	open, folded := failed, passed
	if len(skills) <= atAGlance {
		open, folded = slices.Concat(failed, passed), nil
	}
	p.table(open, header...)
	p.list("Not judged", slices.Clone(d.failures))
	sections := func(p *page, passed bool) {
		for _, e := range skills {
			if e.passed == passed {
				p.write(e.section)
			}
		}
	}
	sections(p, false)
	p.fold(count(len(passed), "skill")+" passed", func(p *page) {
		p.table(folded, header...)
		sections(p, true)
	})
	return p.finish()
}
