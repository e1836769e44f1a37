package view

import (
	"fmt"
	"strings"
)

// Lines returns the document's status and sections as plain text, with an empty
// line between sections. A skill's text may put a newline inside a line.
func (d *Document) Lines() (lines []string) {
	if basis := d.Headline.Basis; basis != "" {
		lines = append(lines, basis, "")
	}
	if status := d.Headline.Status; status.Text != "" {
		lines = append(lines, status.Text+": "+d.Headline.StatusNote, "")
	}
	for i, s := range d.Sections {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(append(lines, s.Heading()), s.Lines()...)
	}
	return lines
}

// Heading returns the section's title with its rating and note.
func (s Section) Heading() string {
	return s.Title + prefixed(": ", strings.Join(nonBlank(s.Rating.Text, s.Note), ", "))
}

// Lines returns the section's blocks as plain text.
func (s Section) Lines() (lines []string) {
	for _, block := range s.Blocks {
		lines = append(lines, block.Lines()...)
	}
	return lines
}

// Text returns the row's values on one line.
func (r Row) Text() string {
	separator := "; "
	if r.Inline {
		separator = ", "
	}
	text := strings.Join(append(texts(r.Values, ""), andMore(r.More)...), separator)
	return strings.ReplaceAll(text, ":; ", ": ") // a value that ends in a colon introduces the next
}

// Lines implements [Block].
func (r Row) Lines() []string { return []string{r.Label + ": " + r.Text()} }

// Lines implements [Block].
func (l List) Lines() (lines []string) {
	for _, item := range l.Items {
		lines = append(lines, item.Tag+": "+strings.Join(nonBlank(item.Message, item.Reference()), ", "))
		lines = append(lines, texts(item.Notes, "  ")...)
	}
	return append(lines, andMore(l.More)...)
}

// Lines implements [Block].
func (c Comparison) Lines() (lines []string) {
	for _, g := range c.Groups {
		for _, e := range g.Predicted.Entries {
			lines = append(lines, "predicted: "+e.Text)
		}
		for _, e := range g.Observed.Entries {
			lines = append(lines, "observed"+when(e.Surprise, ", not predicted")+": "+e.Text)
		}
		lines = append(lines, andMore(g.Predicted.More+g.Observed.More)...)
	}
	return lines
}

// Lines implements [Block]. Of each output it keeps the last lines.
func (s Steps) Lines() (lines []string) {
	const outputLines, lineBytes = 8, 500
	shorten := func(text string) string {
		if len(text) > lineBytes {
			return strings.ToValidUTF8(text[:lineBytes], "") + "…"
		}
		return text
	}
	for _, step := range s.Steps {
		lines = append(lines, fmt.Sprintf("step %d: %s", step.Number, shorten(step.Command)), "  "+step.Result()+prefixed("; ", step.About))
		for _, turn := range step.Transcript {
			lines = append(lines, "  "+turn.Speaker+":"+prefixed(" ", turn.Tool)+" "+shorten(turn.Text))
		}
		for _, output := range step.Outputs {
			all := strings.Split(output.Text, "\n")
			for _, line := range all[max(len(all)-outputLines, 0):] {
				lines = append(lines, "  | "+shorten(line))
			}
		}
		lines = append(lines, texts(step.Notes, "  ")...)
	}
	return append(lines, andMore(s.More)...)
}

// Lines implements [Block].
func (m Meters) Lines() (lines []string) {
	for _, meter := range m.Meters {
		lines = append(lines, meter.Name+": "+meter.Score.Text)
		lines = append(append(lines, texts(meter.Notes, "  ")...), andMore(meter.More)...)
	}
	return lines
}

func texts(values []Value, indent string) []string {
	return each(values, func(v Value) string { return indent + v.Text })
}

func andMore(n int) []string { return nonBlank(when(n > 0, fmt.Sprintf("and %d more", n))) }
