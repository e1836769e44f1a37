package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/report/view"
)

// An article is the view of one skill, arranged for the templates.
type article struct {
	*view.Document
	ID       string // starts the name of each of its anchors
	Figures  []figure
	Lead     []section // the summary, which stands above the table of contents
	Sections []section

	steps int // how many have an anchor
}

// A figure is a key figure, set in large type below the headline.
type figure struct {
	Label string
	Value view.Value
	Rest  []string
}

type section struct {
	view.Section
	Blocks []block
}

// A block has one of its fields set, for a template cannot switch on a type.
type block struct {
	Article    *article
	Rows       []view.Row // consecutive rows make one definition list
	List       *view.List
	Comparison *view.Comparison
	Steps      *view.Steps
	Meters     *view.Meters
}

func newArticle(doc *view.Document, id string) *article {
	a := &article{Document: doc, ID: id}
	if h := doc.Headline; h.Status.Text != "" {
		a.Figures = []figure{{"result", h.Status, []string{h.StatusNote}}}
	}
	for _, s := range doc.Sections {
		switch laid := (section{s, a.blocks(s.Blocks)}); {
		case len(laid.Blocks) == 0:
		case s.ID == view.SummaryID:
			a.Lead = append(a.Lead, laid)
		default:
			a.Sections = append(a.Sections, laid)
		}
	}
	return a
}

func (a *article) blocks(blocks []view.Block) (laid []block) {
	for _, b := range blocks {
		next := block{Article: a}
		switch b := b.(type) {
		case view.Row:
			if b = a.takeFigure(b); len(b.Values) == 0 {
				continue
			}
			if n := len(laid); n > 0 && laid[n-1].Rows != nil {
				laid[n-1].Rows = append(laid[n-1].Rows, b)
				continue
			}
			next.Rows = []view.Row{b}
		case view.List:
			next.List = &b
		case view.Comparison:
			next.Comparison = &b
		case view.Steps:
			if next.Steps = &b; b.Earlier == "" {
				a.steps = len(b.Steps)
			}
		case view.Meters:
			next.Meters = &b
		}
		laid = append(laid, next)
	}
	return laid
}

// takeFigure moves a row's key figure, with the prose that goes with it, to the
// top of the article. It returns what is left of the row.
func (a *article) takeFigure(r view.Row) view.Row {
	if r.Figure == "" {
		return r
	}
	first := r.Values[0]
	rest := strings.TrimLeft(strings.TrimPrefix(first.Text, r.Figure), ",:; ")
	if strings.HasPrefix(rest, "(") {
		rest = strings.Trim(rest, "()")
	}
	f := figure{r.Label, view.Value{Text: r.Figure, Tone: first.Tone}, []string{rest}}
	for r.Values = r.Values[1:]; len(r.Values) > 0 && r.Values[0].Tone == view.Plain && r.Values[0].Kind == view.Prose; r.Values = r.Values[1:] {
		f.Rest = append(f.Rest, r.Values[0].Text)
	}
	a.Figures = append(a.Figures, f)
	return r
}

// A place is a [view.Place] whose step is a link, if the page has that step.
type place struct {
	view.Place
	Anchor string
}

// Place returns at with the anchor of its step.
func (a *article) Place(at view.Place) place { return place{at, a.StepAnchor(at.Step)} }

// StepAnchor returns the anchor of a step of the last attempt, or "" if there is no such step.
func (a *article) StepAnchor(number int) string {
	if number < 1 || number > a.steps {
		return ""
	}
	return fmt.Sprintf("%s-step%d", a.ID, number)
}

// A column shows its first entries, and folds away the rest and what is routine.
type column struct{ Shown, Folded []entry }

type entry struct {
	view.Entry
	Place place
}

// Column lays out one side of a comparison.
func (a *article) Column(c view.Column) (laid column) {
	const shown = 10
	for _, e := range c.Entries {
		if len(laid.Shown) == shown || e.Routine {
			laid.Folded = append(laid.Folded, entry{e, a.Place(e.Place)})
		} else {
			laid.Shown = append(laid.Shown, entry{e, a.Place(e.Place)})
		}
	}
	return laid
}

// A compactList shows its first items, and folds away the rest.
type compactList struct{ Shown, Folded []compactItem }

type compactItem struct {
	view.Item
	Place place
	Open  bool
}

// Compact lays out a compact list, with its first diffs open.
func (a *article) Compact(l *view.List) (laid compactList) {
	const shown, openDiffs = 30, 5
	diffs := 0
	for _, item := range l.Items {
		next := compactItem{Item: item, Place: a.Place(item.Place)}
		if slices.ContainsFunc(item.Attachments, func(a view.Attachment) bool { return a.Diff }) {
			diffs++
			next.Open = diffs <= openDiffs
		}
		if len(laid.Shown) == shown {
			laid.Folded = append(laid.Folded, next)
		} else {
			laid.Shown = append(laid.Shown, next)
		}
	}
	return laid
}

// A step is a [view.Step] with its anchor, which those of an earlier attempt lack.
type step struct {
	view.Step
	Anchor string
}

// Step lays out one of steps.
func (a *article) Step(steps *view.Steps, s view.Step) step {
	if steps.Earlier != "" {
		return step{Step: s}
	}
	return step{s, a.StepAnchor(s.Number)}
}
